#include "app/outside_plugins.h"
#include "app/startup.h"
#include "resources/samples.h"
#include "ui/shell/main_window.h"
#include "ui/shell/style.h"

#include <QApplication>
#include <QCommandLineParser>
#include <QScreen>

int main(int argc, char** argv) {
    const cebag::Application<QApplication> application(argc, argv);
    QApplication::setStyle(new cebag::ui::Style);
    QApplication::setWindowIcon(QIcon(":/icon.svg"));

    QCommandLineParser parser;
    parser.setApplicationDescription("Shows when a vision-language model's answer is suspect.");
    parser.addHelpOption();
    parser.addVersionOption();
    parser.addPositionalArgument("paths", "Studies, datasets, tables or images to open.",
                                 "[paths...]");
    parser.process(QApplication::arguments());

    cebag::ui::MainWindow window(cebag::withOutsidePlugins(cebag::builtInPlugins()),
                                 cebag::hub::Settings::fromEnvironment(),
                                 cebag::ui::Preferences::standardFile(),
                                 cebag::ImageIndex::standard(), cebag::sampleCases());
    // A window of the screen's own size would lose its status bar to the title bar.
    const QSize wanted(1500, 900);
    const QSize room = window.screen()->availableSize();
    window.resize(wanted.boundedTo(room));
    window.setWindowState(wanted.boundedTo(room * 0.95) == wanted ? Qt::WindowNoState
                                                                  : Qt::WindowMaximized);
    window.show();
    window.open(parser.positionalArguments());
    window.start();
    return QApplication::exec();
}
