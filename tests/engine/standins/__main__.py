"""Serves the four providers on loopback, and prints the value for PULUMI_DEBUG_PROVIDERS."""

import asyncio
import logging
import sys
from pathlib import Path

import grpc
from google.protobuf.empty_pb2 import Empty
from pulumi.provider.experimental.server import ProviderServicer
from pulumi.runtime.proto.provider_pb2 import ErrorResourceInitFailed
from pulumi.runtime.proto.provider_pb2_grpc import add_ResourceProviderServicer_to_server
from pulumi.runtime.proto.status_pb2 import Status

from tests.engine.standins.azure import Azure
from tests.engine.standins.others import Generator, Kubernetes


class Attachable(ProviderServicer):
    async def Attach(self, request, context):
        return Empty()

    async def Cancel(self, request, context):
        return Empty()

    async def Diff(self, request, context):
        # Like the real providers, these compare old inputs with new ones. The SDK passes on only `olds`.
        request.olds.CopyFrom(request.old_inputs)
        return await super().Diff(request, context)

    async def DiffConfig(self, request, context):
        return await self.Diff(request, context)

    async def Create(self, request, context):
        made = await super().Create(request, context)
        await _report_late_failure(context, made.id, request.properties, made.properties)
        return made

    async def Update(self, request, context):
        made = await super().Update(request, context)
        await _report_late_failure(context, request.id, request.news, made.properties)
        return made


async def _report_late_failure(context, id_, inputs, outputs):
    """As azure-native does, with an error that tells the engine to keep the resource in its state."""
    if dict(outputs).get("provisioningState") == "Failed":
        status = Status(code=grpc.StatusCode.UNKNOWN.value[0], message="ProvisioningFailed")
        status.details.add().Pack(
            ErrorResourceInitFailed(id=id_, inputs=inputs, properties=outputs, reasons=[status.message])
        )
        await context.abort(
            grpc.StatusCode.UNKNOWN, status.message, (("grpc-status-details-bin", status.SerializeToString()),)
        )


async def serve(cloud):
    providers = {"azure-native": Azure, "kubernetes": Kubernetes, "tls": Generator, "random": Generator}
    servers, ports = [], []
    for name, provider in providers.items():
        servers.append(server := grpc.aio.server())
        add_ResourceProviderServicer_to_server(Attachable([], "99.0.0", provider(cloud), ""), server)
        ports.append(f"{name}:{server.add_insecure_port('127.0.0.1:0')}")
        await server.start()
    print(",".join(ports), flush=True)
    await asyncio.to_thread(sys.stdin.read)  # until the tests end


logging.disable()  # a refusal is the engine's to report
asyncio.run(serve(Path(sys.argv[1])))
