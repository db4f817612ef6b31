"""Open a zip file only if it is within the limits."""

import mmap
import re
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from seer_core.errors import InputError

MAX_ZIP_FILES = 20_000
MAX_ZIP_MEGABYTES = 2_000
DIRECTORY_ENTRY = re.compile(b"PK\x01\x02")


def open_zip(path: Path, name: str, megabytes: int = MAX_ZIP_MEGABYTES) -> ZipFile:
    try:
        # ZipFile makes an object for every entry, so they are counted first.
        with (
            path.open("rb") as stream,
            mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as view,
        ):
            entries = sum(1 for _ in islice(DIRECTORY_ENTRY.finditer(view), MAX_ZIP_FILES + 1))
        archive = ZipFile(path) if entries <= MAX_ZIP_FILES else None
    except OSError as error:
        raise InputError(f"Cannot open {name}: {error.strerror}.") from error
    except (BadZipFile, ValueError, NotImplementedError) as error:
        raise InputError(f"{name} is damaged, or is not what its name says.") from error
    if archive is None:
        raise InputError(f"{name} holds more than {MAX_ZIP_FILES:,} files.")
    # ZipFile never reads more of a member than its stated size.
    if sum(member.file_size for member in archive.infolist()) > megabytes * 2**20:
        archive.close()
        raise InputError(f"{name} unpacks to more than {megabytes:,} MB.")
    return archive
