"""The two ends of the cheapest tunnel through an engine's stream. The kernel moves the bytes."""

import fcntl
import os
import socket
import sys

role, size = sys.argv[1], int(sys.argv[2])
PIPE_BYTES = 1 << 18


def serve():
    """Answers each request with what comes on the standard input."""
    fcntl.fcntl(0, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
    listener = socket.create_server(("127.0.0.1", 8000))
    print("ready", flush=True)
    while True:
        with listener.accept()[0] as client:
            client.recv(4096)
            client.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % size)
            left = size
            while left:
                left -= os.splice(0, client.fileno(), left)


def fetch():
    """Writes the origin's body to the standard output, once for each line of input."""
    os.set_blocking(1, True)
    reader, writer = os.pipe()
    fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
    for _ in sys.stdin:
        with socket.create_connection(("127.0.0.1", int(sys.argv[3]))) as origin:
            origin.sendall(b"GET / HTTP/1.1\r\nHost: origin\r\n\r\n")
            head = b""
            while not head.endswith(b"\r\n\r\n"):
                head += origin.recv(1)
            left = size
            while left:
                held = os.splice(origin.fileno(), writer, left)
                left -= held
                while held:
                    held -= os.splice(reader, 1, held)


serve() if role == "serve" else fetch()
