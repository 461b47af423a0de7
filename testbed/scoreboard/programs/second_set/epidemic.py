"""epidemic.py: simulates an outbreak event by event, in plain Python with heapq and random."""

import heapq
import random


def outbreak(people):
    events, infected = [(0.0, first) for first in range(5)], set()
    while events:
        day, person = heapq.heappop(events)
        if person not in infected:
            infected.add(person)
            for _ in range(random.randint(0, 5)):
                heapq.heappush(events, (day + random.expovariate(0.2), random.randrange(people)))
    return len(infected)


while True:
    outbreak(10000)
    print(1, flush=True)
