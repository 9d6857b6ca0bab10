"""From an upload to the library's answer: what the API and the page have in common."""

from dataclasses import dataclass

from lesionkit.analysis.analyzer import Analyzer
from lesionkit.analysis.result import Result
from lesionkit.change.compare import Comparison, compare
from lesionkit.photo.photo import Photo
from lesionkit.photo.read import read_photo
from lesionkit.web.parameters import AnalyzeParameters, CompareParameters, SegmentParameters
from lesionkit.web.upload import Upload


@dataclass(frozen=True)
class Analysis:
    photo: Photo
    result: Result
    analyzer: Analyzer


class Service:
    """`analyzer` answers unless a request names another method. Its own classifier serves those too."""

    def __init__(self, analyzer: Analyzer) -> None:
        self.method = analyzer.method.name
        self._analyzers = {self.method: analyzer}
        record = analyzer.record()
        self.models, self._classifier = record["models"], record["settings"]["classifier"]

    def analyze(self, upload: Upload) -> Analysis:
        parameters = AnalyzeParameters.model_validate(upload.fields)
        analyzer, photo = self._analyzer(parameters.method), read_photo(upload.only_file().content)
        return Analysis(photo, analyzer.analyze(photo, **parameters.arguments()), analyzer)

    def segment(self, upload: Upload) -> Result:
        parameters = SegmentParameters.model_validate(upload.fields)
        analyzer, photo = self._analyzer(parameters.method), read_photo(upload.only_file().content)
        return analyzer.segment(photo, **parameters.arguments())

    def compare(self, upload: Upload) -> Comparison:
        parameters = CompareParameters.model_validate(upload.fields)
        photos = upload.photo("before", "earlier"), upload.photo("after", "later")
        return compare(*photos, analyzer=self._analyzer(parameters.method), **parameters.arguments())

    def _analyzer(self, method: str | None) -> Analyzer:
        method = method or self.method
        if method not in self._analyzers:
            self._analyzers[method] = Analyzer(method, classifier=self._classifier)
        return self._analyzers[method]
