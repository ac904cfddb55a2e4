"""An object store that speaks S3, and can be made to fail."""

import logging
import threading
import time
from pathlib import Path

import boto3
from moto.server import create_backend_app
from werkzeug.serving import make_server

BUCKET = "work"
# Given these, the client asks no metadata service for others.
CREDENTIALS = {
    "AWS_ACCESS_KEY_ID": "test",
    "AWS_SECRET_ACCESS_KEY": "test",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
}


class Store:
    """`CREDENTIALS` must be in the environment."""

    def __init__(self, host):
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        self._moto = create_backend_app("s3")
        self._is_down, self._one_at_a_time, self.refused = False, threading.Lock(), 0
        self._server = make_server(host, 0, self._answer, threaded=True)
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        self.address = f"http://{host}:{self._server.port}"
        self.client = boto3.Session().client("s3", endpoint_url=self.address)
        self.client.create_bucket(Bucket=BUCKET)

    def _answer(self, request, start):
        if self._is_down:
            self.refused += 1
            start("503 Service Unavailable", [("Content-Length", "0")])
            return []
        # Moto's objects are not safe to read while another thread replaces them.
        with self._one_at_a_time:
            return list(self._moto(request, start))

    def fail_for(self, seconds):
        self._is_down = True
        time.sleep(seconds)
        self._is_down = False

    def names(self, prefix):
        pages = self.client.get_paginator("list_objects_v2").paginate(Bucket=BUCKET, Prefix=prefix)
        return [each["Key"] for page in pages for each in page.get("Contents", ())]

    def upload(self, folder, prefix):
        for path in filter(Path.is_file, folder.rglob("*")):
            self.client.upload_file(str(path), BUCKET, f"{prefix}/{path.relative_to(folder)}")

    def download(self, prefix, folder):
        for name in self.names(f"{prefix}/"):
            (path := folder / name[len(prefix) + 1 :]).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(self.client.get_object(Bucket=BUCKET, Key=name)["Body"].read())

    def close(self):
        self._server.shutdown()
        self._server.server_close()
