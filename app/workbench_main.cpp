#include "app/startup.h"
#include "resources/samples.h"
#include "ui/shell/main_window.h"

#include <QApplication>
#include <QCommandLineParser>
#include <QScreen>

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    cebag::setUpProcess();
    QApplication::setStyle("Fusion");
    QApplication::setWindowIcon(QIcon(":/icon.svg"));

    QCommandLineParser parser;
    parser.setApplicationDescription("Shows when a vision-language model's answer is suspect.");
    parser.addHelpOption();
    parser.addVersionOption();
    parser.addPositionalArgument("paths", "Images, or a dataset's folder, to open.", "[paths...]");
    parser.process(application);

    cebag::ui::MainWindow window(cebag::builtInPlugins(), cebag::hub::Settings::fromEnvironment(),
                                 cebag::ui::Preferences::standardFile(), cebag::sampleCases());
    window.resize(QSize(1500, 900).boundedTo(window.screen()->availableSize()));
    window.show();
    window.open(parser.positionalArguments());
    window.start();
    return QApplication::exec();
}
