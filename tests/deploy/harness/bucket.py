"""An S3 server for the replicas."""

import os

from support.bucket import minio_binary


def start_minio(host, port, variables):
    """It may take a moment to answer."""
    folder = host.new_folder()
    return host.daemon(minio_binary(), "server", "--address", f"127.0.0.1:{port}", folder / "data",
                       env={"PATH": os.environ["PATH"], "HOME": str(folder), **variables})
