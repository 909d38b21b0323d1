"""The fold loop, and the stores that queue chunks and hold checkpoints."""
