from pathlib import Path

import pytest
import sessions
from pyspark.errors import AnalysisException

from gpuscan import gpu_cumsum, report


@pytest.mark.parametrize("mode", sessions.MODES)
def test_the_error_names_the_setting(mode: str, tmp_path: Path) -> None:
    with sessions.start(mode, "", tmp_path) as spark:
        with pytest.raises(AnalysisException) as error:
            gpu_cumsum("x")
        with pytest.raises(AnalysisException, match=r"gpuscan\.report: .* does not have"):
            report(spark.range(1))

    assert "gpu_cumsum" in str(error.value)
    assert f"spark.sql.extensions={sessions.EXTENSION}" in str(error.value)
