web: HOST=${HOST:-0.0.0.0} deskhand serve --no-worker
worker: HOST=${HOST:-0.0.0.0} deskhand worker
