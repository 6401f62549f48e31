"""What to tell a writer about each category. The advice and its examples are model-written."""

from dataclasses import dataclass

ORIGIN = "The advice and its examples are model-written."


@dataclass(frozen=True)
class Advice:
    title: str
    text: str
    before: str
    after: str


# By category. None is for a detector that knows no categories.
ADVICE: dict[str | None, Advice] = {
    "unbalanced_power_relations": Advice(
        "Speaks from above",
        "Show what people do and are entitled to, instead of casting the helper as their rescuer.",
        "We give these families the dignity they could never find on their own.",
        "The families set the priorities, and we pay for the building work.",
    ),
    "shallow_solution": Advice(
        "Quick fix",
        "Say what the gesture really does, and what the problem behind it still needs.",
        "One warm blanket will change a homeless man's life forever.",
        "A blanket helps tonight. Ending homelessness takes homes that people can afford.",
    ),
    "presupposition": Advice(
        "Takes things for granted",
        "Replace the claim about a whole group with a fact that has a source.",
        "Poor parents simply don't know how to feed their children well.",
        "Parents in our survey said that fresh food costs more than they can spend.",
    ),
    "authority_voice": Advice(
        "Speaks for them",
        "Say what you know first-hand, instead of speaking for a group or telling it what to do.",
        "Refugees must learn to put the past behind them.",
        "\u201cI want my nursing diploma to count here,\u201d says Samira, who arrived last year.",
    ),
    "metaphor": Advice(
        "Figurative softening",
        "Drop the image or euphemism, and name the situation plainly.",
        "They are adrift in a sea of despair, waiting for a ray of light.",
        "They have waited fourteen months for a decision on their claim.",
    ),
    "compassion": Advice(
        "Invites pity",
        "Give the facts of the hardship, without words whose only job is to stir pity.",
        "These poor, forgotten souls shiver through every heartbreaking night.",
        "About forty people sleep outside in the town centre each night.",
    ),
    "the_poorer_the_merrier": Advice(
        "Romanticises hardship",
        "Credit people for what they did, without suggesting that hardship made them better.",
        "They have nothing, yet they are so much happier than the rest of us.",
        "The villagers built the school themselves, and are asking for a paid teacher.",
    ),
    None: Advice(
        "May talk down",
        "Ask whether the people described would say this about themselves.",
        "We bring hope to the less fortunate.",
        "We give free legal advice to tenants who face eviction.",
    ),
}
