#include "ui/viewer/display.h"

#include "ui/figures/convert.h"

#include <QCoreApplication>

namespace cebag::ui {

namespace {

struct Displays {
    Q_DECLARE_TR_FUNCTIONS(Displays)
};

} // namespace

QImage displayed(const Image& image, const Display& display) {
    QImage shown =
        qImage(render(image, display.window ? windowFor(image, *display.window) : image.window));
    if (display.inverted) {
        shown.invertPixels();
    }
    return shown;
}

QSizeF trueSize(const Image& image) {
    return {static_cast<double>(image.width), image.height * image.pixelAspect};
}

QString describe(const WindowSetting& window) {
    const int decimals = window.width >= 16 ? 0 : 3;
    return Displays::tr("W %1  L %2")
        .arg(formatNumber(window.width, decimals), formatNumber(window.level, decimals));
}

QList<Preset> presets() {
    return {{Displays::tr("Soft tissue"), {400, 40}}, {Displays::tr("Lung"), {1500, -600}},
            {Displays::tr("Bone"), {2500, 480}},      {Displays::tr("Brain"), {80, 40}},
            {Displays::tr("Liver"), {150, 90}},       {Displays::tr("Subdural"), {215, 75}}};
}

} // namespace cebag::ui
