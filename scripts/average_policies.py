"""Write the mean of some policies' weights. That is a policy too, if all were trained on from one start.

`python scripts/average_policies.py OUT.safetensors POLICY POLICY...`
"""

import argparse
from pathlib import Path

import numpy as np

from pixo_ai.agents.learned.policy import Policy
from pixo_ai.agents.loading import policy_file
from pixo_ai.nn.checkpoints import set_weights, weights_of

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("policies", nargs="+")
    options = parser.parse_args()
    policies = [Policy.load(policy_file(name)) for name in options.policies]
    first, weights = policies[0], [weights_of(policy.modules) for policy in policies]
    if any(policy.learned["split"] != first.learned["split"] for policy in policies):
        parser.error("the policies learned on different splits, and their mean could name only one")
    set_weights(first.modules, {name: np.mean([one[name] for one in weights], 0) for name in weights[0]})
    first.learned["eyes"] = sorted({eyes for policy in policies for eyes in policy.learned["eyes"]})
    first.save(options.out)
