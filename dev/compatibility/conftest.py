import shutil
from pathlib import Path

import pytest
from project import REPOSITORY, Maven

pytest.register_assert_rewrite("suites")


@pytest.fixture(scope="session", autouse=True)
def maven(tmp_path_factory: pytest.TempPathFactory) -> Maven:
    """Copies the release into a scratch repository. Every check then uses that one build.

    All other groups are links into the user's repository, so downloads are shared.
    """
    if not REPOSITORY.exists():
        pytest.exit("There is no release to check. Build it with bin/release.", returncode=1)
    repository = tmp_path_factory.mktemp("repository")
    shared = Path.home() / ".m2/repository"
    (repository / "io").mkdir()
    for group in [*shared.glob("*"), *shared.glob("io/*")]:
        if group not in (shared / "io", shared / "io/gpuscan"):
            (repository / group.relative_to(shared)).symlink_to(group)
    shutil.copytree(REPOSITORY / "io/gpuscan", repository / "io/gpuscan")
    return Maven(repository)
