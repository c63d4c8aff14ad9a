"""The Pentagon's port 0x7FFD: the 128K's, but it can tell a read from a write."""

from rubberkey_ula.devices import Stateless, paging_128

DEVICE = paging_128.DEVICE._replace(
    state=Stateless, ports=tuple(port._replace(latches_reads=False) for port in paging_128.DEVICE.ports)
)
