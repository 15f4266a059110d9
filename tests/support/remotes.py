"""A real remote of each kind, with the means to look into it and to damage it."""

import secrets
import shutil
import subprocess

from support.helpers import git, write


class Folder:
    def __init__(self, root):
        self.root, self.url = root, str(root)
        root.mkdir()

    def files(self):
        found = (path for path in self.root.rglob("*") if path.is_file())
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in found}

    def put(self, name, content):
        (self.root / name).unlink() if content is None else write(self.root / name, content)

    def reset(self):
        shutil.rmtree(self.root)
        self.root.mkdir()

    def holds(self, words):
        return any(words.encode() in content for content in self.files().values())


class Repository:
    def __init__(self, root):
        self.root, self.url = root, f"git+{root.as_uri()}"
        git(root.parent, "init", "--bare", root)

    def files(self):
        return Folder.files(self._clone())

    def put(self, name, content):
        clone = self._clone()
        Folder.put(clone, name, content)
        options = ("--git-dir", clone.root.with_suffix(".git"), "--work-tree", ".")
        for arguments in (("add", "-A"), ("commit", "-m", "By hand"), ("push", "origin", "bywhom")):
            git(clone.root, *options, *arguments)

    def reset(self):
        unrelated = git(
            self.root, "commit-tree", git(self.root, "hash-object", "-wt", "tree", "/dev/null").strip(), "-m."
        )
        git(self.root, "update-ref", "refs/heads/bywhom", unrelated.strip())

    def holds(self, words):
        """Anywhere in its history."""
        objects = git(self.root, "rev-list", "--objects", "--all", "--no-object-names")
        return words.encode() in objects_of(self.root, input=objects.encode())

    def _clone(self):
        clone = Folder(self.root.with_name(secrets.token_hex(4)))
        git(clone.root, "clone", "-b", "bywhom", "--separate-git-dir", clone.root.with_suffix(".git"), self.root, ".")
        (clone.root / ".git").unlink()
        return clone


class Bucket:
    def __init__(self, endpoint):
        import boto3

        self.bucket = boto3.resource("s3", endpoint_url=endpoint).create_bucket(Bucket=f"b{secrets.token_hex(4)}")
        self.url = f"s3://{self.bucket.name}/memory?endpoint={endpoint}"

    def files(self):
        return {one.key.removeprefix("memory/"): one.get()["Body"].read() for one in self.bucket.objects.all()}

    def put(self, name, content):
        target = self.bucket.Object(f"memory/{name}")
        target.delete() if content is None else target.put(Body=content)

    def reset(self):
        self.bucket.objects.all().delete()

    holds = Folder.holds


def objects_of(repository, *options, input=b""):
    return subprocess.run(
        ["git", "-C", repository, "cat-file", "--batch", *options], input=input, capture_output=True, check=True
    ).stdout


def mirrors_hold(store, words):
    return any(words.encode() in objects_of(head.parent, "--batch-all-objects") for head in store.rglob("HEAD"))
