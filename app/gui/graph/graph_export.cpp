#include "app/gui/graph/graph_export.h"

#include "app/gui/base/theme.h"
#include "core/report/dot.h"

#include <QFileInfo>
#include <QPainter>
#include <QSaveFile>
#include <QSvgGenerator>

#include <cmath>

namespace ldscope::gui {
namespace {

void paintWhole(QPaintDevice& device, const GraphDrawing& drawing, const Emphasis& emphasis, qreal scale)
{
    QPainter painter(&device);
    painter.scale(scale, scale);
    painter.translate(-drawing.bounds().topLeft());
    painter.fillRect(drawing.bounds().adjusted(-2, -2, 2, 2), theme().base);
    drawing.paint(painter, drawing.bounds(), emphasis, Medium::File);
}

bool writePng(QIODevice& file, const GraphDrawing& drawing, const Emphasis& emphasis)
{
    constexpr qreal mostPixels = 40e6;
    constexpr qreal longestSide = 32000; // QPainter draws nothing past 2^15
    const auto size = drawing.bounds().size();
    const auto scale = std::min({2.0, std::sqrt(mostPixels / (size.width() * size.height())),
                                 longestSide / std::max(size.width(), size.height())});
    QImage image((size * scale).toSize(), QImage::Format_RGB32);
    paintWhole(image, drawing, emphasis, scale);
    return image.save(&file, "PNG");
}

void writeSvg(QIODevice& file, const GraphDrawing& drawing, const Emphasis& emphasis)
{
    QSvgGenerator svg;
    svg.setOutputDevice(&file);
    svg.setSize(drawing.bounds().size().toSize());
    svg.setViewBox(QRectF({}, drawing.bounds().size()));
    svg.setTitle("Native dependencies");
    svg.setDescription("Drawn by ldscope");
    paintWhole(svg, drawing, emphasis, 1);
}

} // namespace

Result<void> exportDrawing(const GraphDrawing& drawing, const Emphasis& emphasis, const QString& path)
{
    const auto suffix = QFileInfo(path).suffix().toLower();
    if (!QStringList{"svg", "png", "dot", "gv"}.contains(suffix))
        return fail(Error::Kind::Invalid, path.toStdString() + ": the name must end in .svg, .png or .dot");
    QSaveFile file(path);
    bool written = file.open(QIODevice::WriteOnly);
    if (written && suffix == "svg")
        writeSvg(file, drawing, emphasis);
    else if (written && suffix == "png")
        written = writePng(file, drawing, emphasis);
    else if (written)
        file.write(QByteArray::fromStdString(toDot(drawing.graph())));
    if (!written || !file.commit())
        return fail(Error::Kind::Unreadable, (path + ": " + file.errorString()).toStdString());
    return {};
}

} // namespace ldscope::gui
