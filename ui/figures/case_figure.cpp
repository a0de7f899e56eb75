#include "ui/figures/case_figure.h"

#include "ui/figures/breakdown.h"
#include "ui/figures/chart_style.h"
#include "ui/figures/convert.h"
#include "ui/figures/scales.h"
#include "ui/figures/theme.h"
#include "ui/figures/token_chart.h"
#include "ui/figures/token_heatmap.h"

#include <QAbstractTextDocumentLayout>
#include <QChart>
#include <QGuiApplication>
#include <QPainter>
#include <QTextDocument>

#include <algorithm>
#include <cmath>
#include <vector>

namespace cebag::ui {

namespace {

struct CaseFigure {
    Q_DECLARE_TR_FUNCTIONS(CaseFigure)
};

constexpr double sheetMargin = 24;
constexpr double spacing = 12;
constexpr double imageWidth = 420;
constexpr double analysisWidth = 680;
constexpr double chartHeight = 190;

/// Parts of a figure, each below the one before.
class Column {
public:
    using Paint = std::function<void(QPainter&)>;

    Column(double left, double width, const QFont& font, QPalette palette)
        : left_(left), width_(width), font_(font), palette_(std::move(palette)) {}

    double bottom() const { return bottom_; }

    void add(double height, Paint paint) {
        parts_.emplace_back(QPointF(left_, bottom_), std::move(paint));
        bottom_ += height + spacing;
    }

    void addText(const QString& html) {
        // A document belongs to the thread that made it, so painting makes its own.
        const auto laidOut = [html, font = font_, width = width_] {
            auto document = std::make_unique<QTextDocument>();
            document->setDocumentMargin(0);
            document->setDefaultFont(font);
            document->setHtml(html);
            document->setTextWidth(width);
            return document;
        };
        add(laidOut()->size().height(), [laidOut, palette = palette_](QPainter& painter) {
            QAbstractTextDocumentLayout::PaintContext context;
            context.palette = palette;
            laidOut()->documentLayout()->draw(&painter, context);
        });
    }

    void addNote(const QString& text) {
        addText(QString("<span style='color: %1'>%2</span>")
                    .arg(palette_.color(QPalette::PlaceholderText).name(), literally(text)));
    }

    void paint(QPainter& painter) const {
        for (const auto& [corner, part] : parts_) {
            painter.save();
            painter.translate(corner);
            part(painter);
            painter.restore();
        }
    }

private:
    double left_;
    double width_;
    QFont font_;
    QPalette palette_;
    double bottom_ = sheetMargin;
    std::vector<std::pair<QPointF, Paint>> parts_;
};

void addChart(Column& column, std::unique_ptr<QChart> chart, double width) {
    column.add(chartHeight, recorded(std::move(chart), {width, chartHeight}));
}

void addImage(Column& column, const QImage& image) {
    const QSizeF size =
        QSizeF(image.size()).scaled(imageWidth, 1.4 * imageWidth, Qt::KeepAspectRatio);
    column.add(size.height(), [image, size](QPainter& painter) {
        // Three times the printed size is plenty, and keeps a radiograph from filling megabytes.
        const QSize enough = (3 * size).toSize().expandedTo({1, 1});
        painter.drawImage(QRectF({}, size), image.width() > enough.width()
                                                ? image.scaled(enough, Qt::IgnoreAspectRatio,
                                                               Qt::SmoothTransformation)
                                                : image);
    });
}

QString wordsOf(const CaseSheet& sheet) {
    QString html = "<table cellspacing='0'>";
    const auto row = [&](const QString& name, const QString& text) {
        if (!text.isEmpty()) {
            html += QString("<tr><td style='padding: 0 10px 3px 0; white-space: "
                            "pre'><b>%1</b></td><td>%2</td></tr>")
                        .arg(name, literally(text));
        }
    };
    row(CaseFigure::tr("Question"), sheet.question);
    row(sheet.evidence.stop == StopReason::Given ? CaseFigure::tr("Edited answer")
                                                 : CaseFigure::tr("Model's answer"),
        qString(sheet.evidence.answer));
    row(sheet.grounds.withNone(), sheet.answerWithoutImage);
    row(CaseFigure::tr("Reference"), sheet.reference);
    row(CaseFigure::tr("Risk"), sheet.risk);
    return html + "</table>";
}

} // namespace

Figure caseFigure(const CaseSheet& sheet) {
    const QPalette palette = paletteOf(Theme::Light);
    QFont font = QGuiApplication::font();
    font.setPixelSize(13);
    font.setHintingPreference(QFont::PreferNoHinting);

    const TokenHeatmap heatmap(cellsOf(sheet.evidence.tokens, true, sheet.marks), sheet.grounds,
                               font, analysisWidth);
    Column left(sheetMargin, imageWidth, font, palette);
    if (!sheet.image.isNull()) {
        addImage(left, sheet.image);
    }
    if (!sheet.profile.points.isEmpty()) {
        addChart(left, profileChart(sheet.profile, palette, heatmap.smallFont()), imageWidth);
    }
    left.addNote(QStringList{sheet.imageCaption, sheet.model, sheet.settings,
                             CaseFigure::tr("CEBaG Workbench. For research use only.")}
                     .join('\n')
                     .trimmed());

    Column right(2 * sheetMargin + imageWidth, analysisWidth, font, palette);
    right.addText(wordsOf(sheet));
    right.add(heatmap.height() - spacing / 2,
              [=](QPainter& painter) { heatmap.paint(painter, palette); });
    const QRectF scales(heatmap.indent(), 0, analysisWidth - heatmap.indent(),
                        scalesHeight(heatmap.smallFont()));
    right.add(scales.height(), [=, grounds = sheet.grounds](QPainter& painter) {
        painter.setFont(heatmap.smallFont());
        paintScales(painter, scales, grounds, heatmap.hasMarks(), palette);
    });
    addChart(right,
             tokenChart(sheet.evidence, sheet.grounds, palette, heatmap.smallFont(), analysisWidth),
             analysisWidth);
    right.addText(breakdownOf(sheet.evidence, sheet.grounds, {}, palette));

    const QSizeF size(3 * sheetMargin + imageWidth + analysisWidth,
                      std::max(left.bottom(), right.bottom()) - spacing + sheetMargin);
    return {CaseFigure::tr("CEBaG breakdown"), size.toSize(), [left, right](QPainter& painter) {
                left.paint(painter);
                right.paint(painter);
            }};
}

} // namespace cebag::ui
