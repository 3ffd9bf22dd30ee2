"""A slow link to a loopback port, which counts what crosses it.

A new connection costs one extra round trip, and all connections share the bandwidth.
There is no slow start and no loss, which flatters large transfers.
"""
import asyncio
import contextlib
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from servers import HOST

FAST, SLOW = (1, 1000), (20, 100)  # a round trip in ms, and Mbit/s


@dataclass
class Traffic:
    requests: list[float] = field(default_factory=list)  # when each was sent, by time.monotonic
    received_bytes: int = 0  # by clients, heads included


class _Direction:
    """One way of the link."""

    def __init__(self, delay: float, bytes_per_second: float) -> None:
        self.delay, self.bytes_per_second, self.free_at = delay, bytes_per_second, 0.0

    async def carry(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, opens_at: float,
                    count: Callable[[bytes], None]) -> None:
        in_flight: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue()

        async def send() -> None:
            with contextlib.suppress(OSError):
                while chunk := await reader.read(65536):
                    self.free_at = max(self.free_at, time.monotonic()) + len(chunk) / self.bytes_per_second
                    in_flight.put_nowait((max(self.free_at, opens_at) + self.delay, chunk))
            in_flight.put_nowait((0.0, b""))

        async def deliver() -> None:
            with contextlib.suppress(OSError):
                while (packet := await in_flight.get())[1]:
                    await asyncio.sleep(packet[0] - time.monotonic())
                    writer.write(packet[1])
                    await writer.drain()
                    count(packet[1])
                writer.write_eof()

        await asyncio.gather(send(), deliver())


class SlowLink:
    """Listens on `port` while it is entered."""

    def __init__(self, upstream: int, round_trip_ms: float, mbit: float) -> None:
        self._upstream, self._round_trip, self._bytes_per_second = upstream, round_trip_ms / 1e3, mbit * 1e6 / 8
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._connections: set[asyncio.Task] = set()

    def __enter__(self) -> "SlowLink":
        self._thread.start()
        self._server = self._call(asyncio.start_server(self._connect, HOST, 0))
        self.port = self._server.sockets[0].getsockname()[1]
        self.reset()
        return self

    def __exit__(self, *_) -> None:
        self._loop.call_soon_threadsafe(self._server.close)
        self.reset()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def reset(self) -> Traffic:
        """Drops what an earlier client left in flight, and returns the count that starts now."""
        return self._call(self._reset())

    def _call(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    async def _reset(self) -> Traffic:
        for connection in self._connections:
            connection.cancel()
        await asyncio.gather(*self._connections, return_exceptions=True)
        self._connections.clear()
        self._up, self._down = (_Direction(self._round_trip / 2, self._bytes_per_second) for _ in range(2))
        self._traffic = Traffic()
        return self._traffic

    async def _connect(self, client_in: asyncio.StreamReader, client_out: asyncio.StreamWriter) -> None:
        self._connections.add(asyncio.current_task())
        opens_at = time.monotonic() + self._round_trip
        with contextlib.closing(client_out), contextlib.suppress(asyncio.CancelledError):
            server_in, server_out = await asyncio.open_connection(HOST, self._upstream)
            with contextlib.closing(server_out):
                await asyncio.gather(self._up.carry(client_in, server_out, opens_at, self._count_requests),
                                     self._down.carry(server_in, client_out, 0.0, self._count_bytes))

    def _count_requests(self, chunk: bytes) -> None:
        self._traffic.requests += [time.monotonic() - self._up.delay] * chunk.count(b" HTTP/1.1\r\n")

    def _count_bytes(self, chunk: bytes) -> None:
        self._traffic.received_bytes += len(chunk)
