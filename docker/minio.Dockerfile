# The S3 server of compose.yaml. MinIO has withdrawn its images from Docker Hub and makes no new ones, so this takes
# conda-forge's build, which is also the one that the tests run.

# Or any image whose entry point is minio.
ARG MINIO_IMAGE=conda-forge

FROM mambaorg/micromamba:2 AS conda-forge
USER root
RUN micromamba create --yes --prefix /opt/minio --override-channels --channel conda-forge minio-server \
 && micromamba clean --all --yes
ENTRYPOINT ["/opt/minio/bin/minio"]

FROM ${MINIO_IMAGE}
