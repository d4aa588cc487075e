"""Native bar charts, each with the workbook that lets a reader edit it."""

import io
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import xlsxwriter
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE, XL_LEGEND_POSITION, XL_TICK_LABEL_POSITION, XL_TICK_MARK
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from segmentry.export.file_time import NO_TIME
from segmentry.report.palette import AXIS, INK
from segmentry.slides.text import SMALLEST, Box, Paragraph, add_text, height_of, lines_of, plain, rgb

_TICKS = 4  # at most, since names leave an axis little room
MOST_BARS = 12  # categories on one chart
_CAPTION_SIZE, _LABEL_SIZE = 16, 14
_AXIS_BAND = 26  # points for a line of ticks, or for the legend
_PER_CATEGORY = 72  # points, at most: a few bars should not grow to fill the slide


class Series(NamedTuple):
    name: str
    values: Sequence[float]  # NaN where it is withheld
    colours: Sequence[str]  # one for all, or one each


class _Data(CategoryChartData):
    @property
    def xlsx_blob(self) -> bytes:
        """python-pptx's own would turn a name into a formula or a link, and hold the time."""
        file = io.BytesIO()
        options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
        with xlsxwriter.Workbook(file, options) as book:
            book.set_properties({"created": NO_TIME})
            sheet = book.add_worksheet()
            sheet.set_column(0, 0, 50)
            for line, category in enumerate(self.categories, 1):
                sheet.write_string(line, 0, category.label)
            for place, series in enumerate(self, 1):
                sheet.write_string(0, place, series.name)
                sheet.write_column(1, place, series.values)
        return file.getvalue()


def most_height(categories: int, series: int = 1) -> float:
    """Of a chart below its caption, so that a few bars do not swell."""
    return 40 + _PER_CATEGORY * categories * math.sqrt(series)


def add_bars(
    slide: Any, box: Box, caption: str, categories: Sequence[str], series: Sequence[Series], number_format: str
) -> Any:
    """Horizontal bars, the first at the top, with their values written beside them."""
    heading = [Paragraph(caption, bold=True)]
    above, box = box.stacked(height_of(heading, _CAPTION_SIZE, box.width), gap=4)
    add_text(slide, above, heading, _CAPTION_SIZE)
    data: Any = _Data()  # type: ignore[no-untyped-call]
    data.categories = [plain(category) for category in categories]
    for one in series:
        data.add_series(plain(one.name), [value if math.isfinite(value) else None for value in one.values])
    box = box._replace(height=min(box.height, most_height(len(categories), len(series))))
    frame = slide.shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, *box.lengths, data)
    frame.element.nvGraphicFramePr.cNvPr.set("descr", plain(caption))  # for screen readers
    chart = frame.chart
    chart.has_title, chart.has_legend = False, len(series) > 1
    chart.font.size = Pt(_LABEL_SIZE if len(categories) * len(series) ** 0.5 <= 8 else SMALLEST)
    chart.font.color.rgb = rgb(INK)
    if chart.has_legend:
        chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.BOTTOM, False
    _leave_names_room(chart, box, categories)
    _style_axes(chart, [value for one in series for value in one.values])
    ticks = chart.value_axis.tick_labels
    ticks.number_format, ticks.number_format_is_linked = number_format, False
    [plot] = chart.plots
    plot.gap_width, plot.vary_by_categories = 55, False
    for drawn, one in zip(plot.series, series, strict=True):
        drawn.invert_if_negative = False
        labels = drawn.data_labels
        labels.show_value, labels.number_format, labels.number_format_is_linked = True, number_format, False
        for bar, colour in zip(drawn.points if len(one.colours) > 1 else [drawn], one.colours, strict=True):
            bar.format.fill.solid()
            bar.format.fill.fore_color.rgb = rgb(colour)
        for point in drawn._element.dPt_lst:  # which PowerPoint would otherwise leave white below zero
            point.insert(1, parse_xml(f'<c:invertIfNegative {nsdecls("c")} val="0"/>'))
    return chart


def add_intervals(chart: Any, lows: Sequence[float], highs: Sequence[float], are_shares: bool) -> None:
    """Whiskers on the first series, in place of its labels."""
    series = chart.plots[0].series[0]
    series.data_labels.show_value = False
    chart.value_axis.visible = True
    ends = [0, *filter(math.isfinite, [*lows, *highs, *(value or 0 for value in series.values)])]
    if reach := max(map(abs, ends)):
        power = 10 ** math.floor(math.log10(reach / _TICKS))
        step = next(n * power for n in (1, 2, 5, 10) if n * power * _TICKS >= reach)
        chart.value_axis.major_unit = step
        chart.value_axis.tick_labels.number_format = _tick_format(step, are_shares)
        # An axis that is left to itself spans the bars, and cuts their whiskers off.
        chart.value_axis.minimum_scale = step * math.floor(min(ends) / step)
        chart.value_axis.maximum_scale = step * math.ceil(max(ends) / step)

    def side(name: str, ends: Sequence[float]) -> str:
        points = "".join(
            f'<c:pt idx="{place}"><c:v>{abs(end - value)}</c:v></c:pt>'
            for place, (end, value) in enumerate(zip(ends, series.values, strict=True))
            if value is not None and math.isfinite(end)
        )
        return f'<c:{name}><c:numLit><c:ptCount val="{len(ends)}"/>{points}</c:numLit></c:{name}>'

    kind = '<c:errBarType val="both"/><c:errValType val="cust"/><c:noEndCap val="0"/>'
    line = f'<c:spPr><a:ln w="15875"><a:solidFill><a:srgbClr val="{INK[1:]}"/></a:solidFill></a:ln></c:spPr>'
    whiskers = (
        f"<c:errBars {nsdecls('c', 'a')}>{kind}{side('plus', highs)}{side('minus', lows)}{line}</c:errBars>"
    )
    series._element.cat.addprevious(parse_xml(whiskers))


def _tick_format(step: float, are_shares: bool) -> str:
    """Short, since long ticks would be turned aslant, and with enough digits to differ."""
    power = math.floor(math.log10(step) + 1e-9)
    if are_shares:
        return f"0.{'0' * (-2 - power)}".rstrip(".") + "%"
    if not -3 <= power < 15:
        return "0.0E+0;-0.0E+0;0"
    if power < 4:
        return "General"
    scaled = f'0{"," * (power // 3)}"{["k", "M", "bn", "T"][power // 3 - 1]}"'  # each comma divides by 1,000
    return f"{scaled};-{scaled};0"


def drop_scale(chart: Any, least: float, most: float) -> None:
    """For bars that give only a direction and a rank."""
    chart.plots[0].series[0].data_labels.show_value = False
    chart.value_axis.minimum_scale, chart.value_axis.maximum_scale = least, most


def _leave_names_room(chart: Any, box: Box, categories: Sequence[str]) -> None:
    """Names too long for half the width must wrap. Left to itself, a chart would squeeze the bars instead."""
    if all(lines_of(name, chart.font.size.pt, box.width / 2) == 1 for name in categories):
        return
    edge = _AXIS_BAND / box.height
    place = {"x": 0.56, "y": edge, "w": 0.38, "h": 1 - edge * (1.2 + chart.has_legend)}
    sides = "".join(f'<c:{side} val="{share:.3f}"/>' for side, share in place.items())
    modes = '<c:layoutTarget val="inner"/><c:xMode val="edge"/><c:yMode val="edge"/>'
    layout = f"<c:layout {nsdecls('c')}><c:manualLayout>{modes}{sides}</c:manualLayout></c:layout>"
    chart._chartSpace.plotArea.insert(0, parse_xml(layout))


def _style_axes(chart: Any, values: Sequence[float]) -> None:
    for axis in chart._chartSpace.xpath(".//c:axId | .//c:crossAx"):  # python-pptx's sign is against the schema
        axis.set("val", axis.get("val").lstrip("-"))
    names, scale = chart.category_axis, chart.value_axis
    names.reverse_order, names.tick_label_position = True, XL_TICK_LABEL_POSITION.LOW
    names.major_tick_mark = XL_TICK_MARK.NONE
    names.format.line.color.rgb = scale.format.line.color.rgb = rgb(AXIS)
    scale.visible = scale.has_major_gridlines = False
    if not any(value < 0 for value in values):
        scale.minimum_scale = 0  # a bar's length is its value
