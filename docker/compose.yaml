# Two set-ups, one for each profile; docs/deploy.md has the commands.
#   single       one server, for the jars in $JARS and for what is published to it
#   replicated   two replicas on an S3 bucket, behind nginx
# Both speak plain http, and so publish their port on this machine's loopback only.
# config/classd.json says who may read: at first, only the admin token.
# Compose asks for the variables of every profile, whichever it runs.
name: classd

x-hardened: &hardened
  image: classd
  pull_policy: never
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-server: &server
  <<: *hardened
  restart: unless-stopped
  stop_grace_period: 1m

x-build: &build
  context: ..
  dockerfile: docker/Dockerfile

x-bucket: &bucket
  AWS_ENDPOINT_URL: http://s3:9000
  AWS_REGION: us-east-1
  AWS_ACCESS_KEY_ID: &access-key classd
  AWS_SECRET_ACCESS_KEY: &secret-key ${S3_SECRET_KEY:?set it to a random string of 8 or more characters}

x-replica: &replica
  <<: *server
  profiles: [replicated]
  command: [serve, --watch, --config, /etc/classd/classd.json, --store, "s3://classd/store"]
  volumes:
    - &config ./config:/etc/classd:ro
  environment:
    <<: *bucket
    CLASSD_ADMIN_TOKEN: &admin-token ${CLASSD_ADMIN_TOKEN:?set it to a long random string}
  depends_on:
    bucket: { condition: service_completed_successfully }

services:
  classd:
    <<: *server
    profiles: [single]
    build: *build
    command: [serve, --watch, --config, /etc/classd/classd.json, "/jars/*"]
    environment:
      CLASSD_ADMIN_TOKEN: *admin-token
    ports: ["127.0.0.1:8083:8083"]
    volumes:
      - *config
      - ${JARS:-./jars}:/jars:ro
      - store:/var/lib/classd

  s3:
    profiles: [replicated]
    build:
      context: ./config # It copies nothing, so no builder need see .env.
      dockerfile: ../minio.Dockerfile
      args:
        MINIO_IMAGE: ${MINIO_IMAGE:-conda-forge}
    command: [server, /data]
    environment:
      MINIO_ROOT_USER: *access-key
      MINIO_ROOT_PASSWORD: *secret-key
      MINIO_BROWSER: "off"
      MINIO_UPDATE: "off"
    restart: unless-stopped
    volumes:
      - bucket:/data

  # Waits for the S3 server, and makes the bucket unless it exists.
  bucket:
    <<: *hardened
    profiles: [replicated]
    build: *build
    entrypoint: [sh, -ec]
    command:
      - |
        s3() {
            curl --fail --silent --show-error --max-time 10 --aws-sigv4 "aws:amz:$$AWS_REGION:s3" \
                --user "$$AWS_ACCESS_KEY_ID:$$AWS_SECRET_ACCESS_KEY" \
                --header 'x-amz-content-sha256: UNSIGNED-PAYLOAD' "$$@" "$$AWS_ENDPOINT_URL/classd"
        }
        for try in $$(seq 60); do
            if s3 --head || s3 --data '' --request PUT; then exit; fi
            sleep 1
        done
        exit 1
    environment: *bucket
    healthcheck: { disable: true }
    depends_on: [s3]

  replica-1: *replica
  replica-2: *replica

  nginx:
    profiles: [replicated]
    image: ${NGINX_IMAGE:-nginx:stable}
    restart: unless-stopped
    ports: ["127.0.0.1:8083:8083"]
    volumes:
      - ./nginx.conf:/etc/nginx/nginx.conf:ro
    # nginx looks their addresses up once, when it starts.
    depends_on:
      replica-1: { condition: service_healthy, restart: true }
      replica-2: { condition: service_healthy, restart: true }

volumes:
  store:
  bucket:
