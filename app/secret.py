"""The secret that keys content digests. It lives outside the store, so that a copy of the store
does not let anyone test guesses at a reading."""

import hashlib
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from hopfit.errors import Conflict, Unavailable
from workers.stores.location import Location
from workers.stores.store import Store


def resolve_secret(store: Store, location: Location, given: str | None, *, adopt: bool) -> bytes:
    """Refuses a secret other than the store's, with which resent chunks would count twice."""
    secret = (given or _from_file(_default_path(location))).encode()
    fingerprint = hashlib.pbkdf2_hmac("sha256", secret, b"hopfit fingerprint", 20_000).hex()
    if store.setting("secret-fingerprint", fingerprint, replace=adopt) != fingerprint:
        raise Conflict(
            "This store is in use with another secret. Set HOPFIT_SECRET to the one that its other "
            f"servers have; by default it is in their {_default_path(location)}. If it is lost, "
            "start once with --adopt-secret: models are kept, but chunks sent before are no "
            "longer recognised when sent again."
        )
    return secret


def _default_path(location: Location) -> Path:
    if not location.redis_url:
        return location.data_dir / "secret"
    # All of one user's servers on a machine then agree, wherever they are started.
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state") / "hopfit/secret"


def _from_file(path: Path) -> str:
    try:
        if not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
                draft.write(secrets.token_hex(32))
                draft.flush()
                os.fsync(draft.fileno())
                # A link appears whole or not at all, even if two servers start together.
                with suppress(FileExistsError):
                    path.hardlink_to(draft.name)
        return path.read_text().strip()
    except OSError as error:
        raise Unavailable(f"The secret cannot be kept: {error}. Set HOPFIT_SECRET.") from None
