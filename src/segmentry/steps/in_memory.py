"""Running the chain in this process, each task when its result is first asked for."""

from collections.abc import Mapping
from typing import Any

from threadpoolctl import threadpool_limits

from segmentry.common.spool import Spool
from segmentry.common.threads import available_threads
from segmentry.config.study import Study
from segmentry.steps.calling import call
from segmentry.steps.tasks import Task, unroll


class InMemory:
    def __init__(self, study: Study, outside: Mapping[str, Any]) -> None:
        """`outside` has the facts, and the inputs that no step makes."""
        self.study, self.outside = study, outside
        self._tasks = unroll(study, 1, [name for name, found in outside.items() if found is not None])
        self._made: dict[Task, dict[str, Any]] = {}

    def takes(self, step: str, name: str) -> Any:
        """One input of a step, as that step would get it."""
        return self._input(self._task(step), name)

    def run(self, step: str, **files: Any) -> None:
        """Runs a step again, with these paths for outputs or inputs."""
        self._run(self._task(step), files)

    def _task(self, step: str) -> Task:
        return next(task for task in self._tasks if task.name == step)

    def _input(self, task: Task, name: str) -> Any:
        maker = task.makers.get(name)
        if maker is None:
            return self.outside.get(name)
        return (
            [self._output(one, name) for one in maker] if isinstance(maker, list) else self._output(maker, name)
        )

    def _output(self, task: Task, name: str) -> Any:
        if task not in self._made:
            self._made[task] = self._run(task, {name: Spool() for name in task.step.fills})
        return self._made[task][name]

    def _run(self, task: Task, chosen: Mapping[str, Any]) -> dict[str, Any]:
        inputs = {name: self._input(task, name) for name in task.step.takes if name not in chosen}
        arguments = {**inputs, **chosen, **task.given(self.study, self.outside)}
        with threadpool_limits(1, "blas"):  # so that sums are the same on any number of cores
            return {**chosen, **call(task.step, arguments, self.study, available_threads())}
