"""Routes: each reads the request, calls one service, and writes the reply."""
