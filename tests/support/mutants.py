"""What is asked of a model file that has been damaged at random."""

from pathlib import Path

from support import runner


def load_and_run(content: bytes, folder: Path) -> bool:
    """Any outcome will do but a crash, or a refusal that does not say why."""
    (folder / "mutant").write_bytes(content)
    try:
        runner.output_of("bench", folder / "mutant", "--runs", 1, "--warmup", 0, "--timeout", 1)
    except runner.RunnerError as error:
        assert len(str(error)) > 20
        return False
    return True
