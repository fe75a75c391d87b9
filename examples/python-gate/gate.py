#!/usr/bin/env python3
"""gate.py KIND/NAME...: waits up to five minutes for a rollout, from asyncio, through ctypes."""

import asyncio
import ctypes
import sys
from collections.abc import Sequence
from ctypes import POINTER, byref, c_bool, c_char_p, c_int, c_size_t, c_uint32, c_void_p

OUTCOME_PENDING, OUTCOME_READY = 0, 1
WORDS = POINTER(c_char_p)

lib = ctypes.CDLL("libksettle.so.2")
lib.ksettle_loop_client.restype = c_void_p
lib.ksettle_error_message.restype = c_char_p
lib.ksettle_gate_message.restype = c_char_p
lib.ksettle_gate_is_open.restype = c_bool


class GateOpts(ctypes.Structure):
    """ksettle_gate_opts, field by field. The library refuses one of another size."""

    _fields_ = [
        ("size", c_size_t), ("mode", c_int),
        ("targets", WORDS), ("manifests", c_void_p), ("helm_releases", WORDS),
        ("ns", c_char_p), ("label_selector", c_char_p), ("field_selector", c_char_p),
        ("min_objects", c_uint32), ("children", c_bool), ("no_children", c_bool),
        ("exclude", WORDS), ("shard", c_uint32), ("shard_count", c_uint32),
        ("contexts", c_void_p),
        ("images", WORDS), ("revision", c_char_p), ("annotations", WORDS), ("commit", c_char_p), ("git", c_char_p),
        ("names_only", c_bool), ("match_images", c_bool), ("follow", c_bool),
        ("until", WORDS), ("fail_on", WORDS), ("rules", c_void_p), ("min_available", c_char_p),
        ("min_uptime_ms", c_uint32), ("stable_for_ms", c_uint32), ("on_paused", c_int),
        ("fail_after_ms", c_uint32), ("ignore_progress_deadline", c_bool), ("timeout_ms", c_uint32),
        ("no_causes", c_bool), ("logs", c_bool),
        ("on_event", c_void_p), ("on_done", c_void_p), ("arg", c_void_p),
    ]


class GateError(Exception):
    """The gate could not start, or the rollout failed."""


def check(code: int, error: c_void_p) -> None:
    if code != 0:
        message: str = lib.ksettle_error_message(error).decode()
        lib.ksettle_error_free(error)
        raise GateError(message)


async def follow(loop: c_void_p, gate: c_void_p) -> None:
    """Steps the library whenever its descriptor is readable, until the gate has ended."""
    due = asyncio.Event()
    descriptor: int = lib.ksettle_loop_fd(loop)
    why, shown = ctypes.create_string_buffer(512), b""
    asyncio.get_running_loop().add_reader(descriptor, due.set)
    try:
        while lib.ksettle_gate_outcome(gate) == OUTCOME_PENDING:
            await due.wait()
            due.clear()
            lib.ksettle_loop_step(loop)
            lib.ksettle_gate_is_open(gate, None, why, c_size_t(len(why)))
            if why.value != shown:
                shown = why.value
                print(shown.decode(), flush=True)
    finally:
        asyncio.get_running_loop().remove_reader(descriptor)


async def wait_for_rollout(targets: Sequence[str]) -> None:
    loop, gate, error = c_void_p(), c_void_p(), c_void_p()
    words = (c_char_p * (len(targets) + 1))(*(target.encode() for target in targets))
    opts = GateOpts(size=ctypes.sizeof(GateOpts), targets=words)
    check(lib.ksettle_loop_new(None, byref(loop), byref(error)), error)
    try:
        client = c_void_p(lib.ksettle_loop_client(loop))
        check(lib.ksettle_gate_start(client, byref(opts), byref(gate), byref(error)), error)
        await follow(loop, gate)
        if lib.ksettle_gate_outcome(gate) != OUTCOME_READY:
            raise GateError(lib.ksettle_gate_message(gate).decode())
    finally:
        lib.ksettle_loop_close(loop)


if __name__ == "__main__":
    try:
        asyncio.run(asyncio.wait_for(wait_for_rollout(sys.argv[1:]), timeout=300))
    except GateError as failure:
        sys.exit(f"gate.py: {failure}")
    except asyncio.TimeoutError:
        sys.exit("gate.py: the rollout is not ready after five minutes")
