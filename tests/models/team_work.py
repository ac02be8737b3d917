"""Work for a team of processes, which import it by name."""

import psutil
from torch import distributed as dist

from kalbur.errors import InputError


def listening_addresses():
    """Give, for each process of the team, the addresses on which it listens."""
    found = [None] * dist.get_world_size()
    own = {connection.laddr.ip for connection in psutil.Process().net_connections() if connection.status == "LISTEN"}
    dist.all_gather_object(found, own)
    return found, psutil.Process().ppid()


def fail_in_the_second():
    if dist.get_rank() == 1:
        raise InputError("The second process has failed.")
    dist.barrier()
