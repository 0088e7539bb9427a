"""Runs a program on a terminal of its own, for pty.mjs.

Usage: on_pty.py COLUMNS ROWS PROGRAM [ARGUMENT...]

Each line of input is an order in JSON. The output is what the program
writes, and the exit code is a shell's. The end of the input hangs up.
"""
import json
import os
import pty
import select
import signal
import sys
import termios


def obey(order: bytes, terminal: int, child: int) -> None:
    verb, *values = json.loads(order)
    if verb == "type":
        keys = values[0].encode()
        while keys:
            keys = keys[os.write(terminal, keys):]
    elif verb == "resize":
        termios.tcsetwinsize(terminal, (values[1], values[0]))
    elif verb == "kill":
        os.kill(child, signal.Signals[values[0]])


def relay(terminal: int, child: int) -> None:
    orders = b""
    while True:
        ready, _, _ = select.select([terminal, 0], [], [])
        if terminal in ready:
            try:
                shown = os.read(terminal, 65536)
            except OSError:
                # Linux's way to say that the program has closed it.
                return
            sys.stdout.buffer.write(shown)
            sys.stdout.buffer.flush()
        if 0 in ready:
            received = os.read(0, 65536)
            if not received:
                os.close(terminal)
                return
            *whole, orders = (orders + received).split(b"\n")
            for order in whole:
                obey(order, terminal, child)


def main() -> int:
    columns, rows, *command = sys.argv[1:]
    child, terminal = pty.fork()
    if child == 0:
        termios.tcsetwinsize(0, (int(rows), int(columns)))
        # Python ignores it, and a program would inherit that.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.execvp(command[0], command)
    relay(terminal, child)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return code if code >= 0 else 128 - code


sys.exit(main())
