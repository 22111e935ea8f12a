"""`terminal.py PROGRAM ARGUMENT...` runs a program in a pseudo-terminal, and prints what it draws.

This process becomes the program, so that killing it leaves nothing running.
"""
import contextlib
import os
import sys
import termios

screen, terminal = os.openpty()
termios.tcsetwinsize(terminal, (40, 200))
if os.fork() == 0:
    os.close(terminal)
    with contextlib.suppress(OSError):
        while drawn := os.read(screen, 65536):
            os.write(1, drawn)
    os._exit(0)
os.login_tty(terminal)
os.execv(sys.argv[1], sys.argv[1:])
