"""Which training sets the study uses, and what each is tested on."""

from dataclasses import dataclass

from pcl_detect.studies.domains.settings import Study


@dataclass(frozen=True)
class Setup:
    # A view, or several joined by +.
    train: str
    tests: tuple[str, ...]
    ratio: int = 1
    # Labelled rows added from the training side of the only test view.
    shots: int = 0
    truncated: bool = False

    def test_ratio(self, test: str) -> int | None:
        """Its own ratio in-domain, and balanced across domains. The third domain stays whole."""
        if test == "ucc":
            return None
        return self.ratio if test == self.train else 1


# The news keeps all its negatives, about ten for each positive, and the posts are balanced.
GENERAL_SETUP = Setup("news+post", ("news", "post", "ucc"), ratio=10)


def setups_of(study: Study) -> list[Setup]:
    setups = []
    for ratio in dict.fromkeys([1, *study.ratios]):
        third = ("ucc",) if ratio == 1 else ()
        setups.append(Setup("news", ("news", "post", "post_reply", *third), ratio))
        for view in ("post", "post_reply"):
            setups.append(Setup(view, (view, "news", *third) if ratio == 1 else (view,), ratio))
    setups.append(Setup("post_reply_masked", ("post_reply_masked",)))
    setups.append(Setup("news+post", ("news", "post", "ucc")))
    setups += [Setup(view, (view,), truncated=True) for view in ("post", "post_reply")]
    for source, target in (("news", "post"), ("post", "news")):
        setups += [Setup(source, (target,), shots=shots) for shots in dict.fromkeys(study.shots)]
    return setups
