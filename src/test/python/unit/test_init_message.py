"""The worker reads exactly the init message that the JVM declared."""

import io
import struct

import pytest
from hearth_arrow.init_message import MARK, InitReader, ProtocolError


def reader(message, data=b"", declared=None):
    length = len(message) if declared is None else declared
    return InitReader(io.BytesIO(MARK + struct.pack("!i", length) + message + data))


def test_an_exact_read_opens_the_data_that_follows():
    stream = reader(b"abcdef", b"data")
    assert (stream.read(2), stream.read(0), stream.read(4)) == (b"ab", b"", b"cdef")
    stream.finish()
    assert stream.read(4) == b"data"
    assert not stream.closed


@pytest.mark.parametrize("size", [5, 2**31 - 1, -1])
def test_a_read_past_the_end_names_the_counts(size):
    stream = reader(b"abcdef", b"data that must not be taken for the message")
    stream.read(2)
    with pytest.raises(EOFError, match=f"read {size} bytes after 2 bytes .* of 6 bytes"):
        stream.read(size)


def test_bytes_left_over_are_counted():
    stream = reader(b"abcdef")
    stream.read(2)
    with pytest.raises(ProtocolError, match="read 2 bytes .* of 6 bytes, and left 4 unread"):
        stream.finish()


def test_a_connection_that_ends_within_the_message():
    with pytest.raises(EOFError, match="ended after 3 bytes .* of 6 bytes"):
        reader(b"abc", declared=6).read(4)


def test_a_connection_that_ends_before_a_task():
    with pytest.raises(EOFError, match="before a task"):
        InitReader(io.BytesIO()).read(4)


@pytest.mark.parametrize("header", [struct.pack("!ii", 0, 4), MARK + struct.pack("!i", -1)])
def test_a_message_without_a_length(header):
    with pytest.raises(ProtocolError, match="did not declare"):
        InitReader(io.BytesIO(header + b"3.11")).read(4)
