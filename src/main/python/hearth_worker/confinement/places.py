"""What every confined process may use of its machine."""

import functools
import glob
import os
import sys

SHARED_MEMORY = "/dev/shm/"

# A prefix itself may hold settings with passwords, such as pip.conf, and so may its etc.
_IN_A_PREFIX = """
    bin sbin lib lib64 libexec share include cuda pyvenv.cfg
    ssl/cacert.pem ssl/cert.pem ssl/certs ssl/openssl.cnf
"""

_SYSTEM = """
    /proc /run/systemd/resolve
    /sys/bus /sys/class /sys/devices /sys/fs/cgroup /sys/kernel/mm /sys/module
    /etc/alternatives /etc/fonts /etc/group /etc/ld.so.cache /etc/localtime /etc/mime.types
    /etc/os-release /etc/passwd /etc/python3* /etc/timezone
    /etc/gai.conf /etc/host.conf /etc/hosts /etc/nsswitch.conf /etc/protocols /etc/resolv.conf
    /etc/services
    /etc/crypto-policies /etc/pki/ca-trust /etc/pki/tls/certs /etc/pki/tls/openssl.cnf
    /etc/ssl/cert.pem /etc/ssl/certs /etc/ssl/openssl.cnf
"""

_NAMED_BY = """
    LD_LIBRARY_PATH LOCPATH TZDIR
    CURL_CA_BUNDLE GRPC_DEFAULT_SSL_ROOTS_FILE_PATH REQUESTS_CA_BUNDLE SSL_CERT_DIR SSL_CERT_FILE
"""

_DEVICES = "null zero full random urandom dri kfd nvidia*"


def readable() -> list[str]:
    """The system's programs and libraries, and this Python's. Call it with the server's variables.

    /proc is there because a process must see its children in it. Landlock still hides the memory,
    the variables and the open files of every process that is not confined along with it.
    """
    named = [os.environ.get(name, "").split(os.pathsep) for name in _NAMED_BY.split()]
    prefixes = ("/", "/usr", "/usr/local", sys.prefix, sys.base_prefix)
    paths = [
        *(path for pattern in _SYSTEM.split() for path in glob.glob(pattern)),
        *(path for prefix in prefixes for path in inside(prefix)),
        *(path for listed in (*named, sys.path) for path in listed if path),
    ]
    real = {os.path.realpath(path) for path in paths if os.path.exists(path)}
    return sorted(one for one in real if not any(one.startswith(f"{top}/") for top in real))


def inside(prefix: str) -> list[str]:
    return [os.path.join(prefix, name) for name in _IN_A_PREFIX.split()]


@functools.cache
def devices() -> list[str]:
    """The harmless devices, and GPUs."""
    return [path for name in _DEVICES.split() for path in glob.glob(f"/dev/{name}")]
