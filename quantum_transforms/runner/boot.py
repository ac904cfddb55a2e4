"""`quantum-transforms-worker`: Beam's Python harness, for `--environment_type=PROCESS`.

Beam's own starter is only in its container images. This one installs nothing, and opens no port.
"""

import argparse
import os
import traceback

import grpc
from apache_beam.portability.api import beam_provision_api_pb2, beam_provision_api_pb2_grpc
from apache_beam.runners.worker import sdk_worker_main
from google.protobuf import json_format, text_format


def main() -> None:
    parser = argparse.ArgumentParser(
        "quantum-transforms-worker", description="A runner starts this; see docs/scale.md."
    )
    parser.add_argument("--id", required=True)
    parser.add_argument("--provision_endpoint", required=True)
    given, _ = parser.parse_known_args()
    with grpc.insecure_channel(given.provision_endpoint) as channel:
        service = beam_provision_api_pb2_grpc.ProvisionServiceStub(channel)
        request = beam_provision_api_pb2.GetProvisionInfoRequest()
        info = service.GetProvisionInfo(request, metadata=[("worker_id", given.id)]).info
    environment = {
        "WORKER_ID": given.id,
        "PIPELINE_OPTIONS": json_format.MessageToJson(info.pipeline_options),
        "LOGGING_API_SERVICE_DESCRIPTOR": text_format.MessageToString(info.logging_endpoint),
        "CONTROL_API_SERVICE_DESCRIPTOR": text_format.MessageToString(info.control_endpoint),
        "RUNNER_CAPABILITIES": " ".join(info.runner_capabilities),
    }
    # Threads that are still at work must not keep the process once its runner is gone.
    try:
        sdk_worker_main.create_harness(environment)[1].run()
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)
