"""classifier.py: PyTorch trains a small network, as one run of a sweep."""

import torch
from torch import nn

network = nn.Sequential(nn.Linear(512, 512), nn.ReLU(), nn.Linear(512, 10))
cells, kinds = torch.randn(1024, 512), torch.randint(10, (1024,))
while True:
    network.zero_grad()
    nn.functional.cross_entropy(network(cells), kinds).backward()
    with torch.no_grad():
        for weights in network.parameters():
            weights -= 1e-3 * weights.grad
    print(1, flush=True)
