"""Docker and Podman containers."""

import re

from corewatch.model.cgroups import Membership
from corewatch.workloads.claim import Claim, own_group, search_paths

MANAGER = "container"
_CONTAINER = re.compile(
    r"/(?:docker[/-]|libpod-|nerdctl-)(?P<id>[0-9a-f]{12})[0-9a-f]{52}(?:\.scope)?(?=/|$)"
)


def claim(membership: Membership) -> Claim | None:
    found = search_paths(_CONTAINER, membership)
    return Claim((MANAGER, found["id"]), own_group(found, membership)) if found else None
