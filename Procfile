web: HOST=0.0.0.0 deskhand serve --no-worker
worker: PORT=0 deskhand worker
