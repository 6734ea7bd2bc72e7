# Hearth on one machine. Make a token before the first start: see docs/operating/containers.md.
name: hearth
services:
  hearth:
    build: .
    image: hearth:0.1.0
    restart: unless-stopped
    # Twice hearth.shutdown.grace, so that running queries can finish.
    stop_grace_period: 60s
    mem_limit: 6g
    read_only: true
    cap_drop: [ALL]
    security_opt: [no-new-privileges]
    ports:
      - 127.0.0.1:15002:15002
      - 127.0.0.1:8080:8080
    volumes:
      - data:/var/lib/hearth
volumes:
  # Tables, sessions and tokens. Only `docker compose down --volumes` deletes it.
  data:
    name: hearth
