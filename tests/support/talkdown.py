"""Model-written, model-labelled files in the layout of TalkDown's release."""

import io
import json
import tarfile

from pcl_detect.corpora.talkdown import FILES

EXCHANGES = [
    ("Sweetie, the grown-ups\n\nare talking.", "No need to be condescending.", True),
    ("The ferry leaves at nine.", "My uncle was condescending about ferries.", False),
    ("The ferry leaves  at nine.", "Thanks, I will pack tonight.", False),
]


def json_lines(exchanges=EXCHANGES, quoted=True):
    """The quoted span is a post's first nine characters. Partial copies lack it."""
    rows = (
        {
            **({"quotedpost": post[:9], "quotedreply": reply[:9]} if quoted else {}),
            "label": label,
            **{"post": post, "reply": reply, "post_user": "heron_41", "reply_user": "heron_42"},
            **{"start_offset": 0, "end_offset": 9, "reddit_post_id": "a", "reddit_reply_id": "b"},
        }
        for post, reply, label in exchanges
    )
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def archive(files=None):
    """By default every file of the release, each with the same few rows."""
    files = files or {f"data/{name}": json_lines() for name in (*FILES, "annotated.jsonl")}
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as members:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            members.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def put(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    return root
