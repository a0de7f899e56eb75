#include "core/hub/hub.h"
#include "tests/support/support.h"

#include <QDir>
#include <QProcessEnvironment>

using namespace cebag;
using namespace std::chrono_literals;
using hub::Settings;

namespace {

class HubSettingsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() {
        const QRegularExpression ours("^(HF_|HUGGING|TRANSFORMERS_|SSL_CERT_|XDG_CACHE_)");
        for (const QString& name : QProcessEnvironment::systemEnvironment().keys().filter(ours)) {
            qunsetenv(qPrintable(name));
        }
        qputenv("HOME", home_.path().string());
        qputenv("USERPROFILE", home_.path().string());
    }

    void defaults() {
        const Settings settings = Settings::fromEnvironment();
        QCOMPARE(settings.endpoint, "https://huggingface.co");
        QCOMPARE(settings.cache, home_ / ".cache/huggingface/hub");
        QVERIFY(settings.token.empty() && settings.certificates.empty());
        QVERIFY(!settings.offline && settings.symlinks);
    }

    void eachCacheVariableOutranksTheLast() {
        qputenv("XDG_CACHE_HOME", "~/xdg");
        QCOMPARE(Settings::fromEnvironment().cache, home_ / "xdg/huggingface/hub");
        qputenv("HF_HOME", "~/home");
        QCOMPARE(Settings::fromEnvironment().cache, home_ / "home/hub");
        qputenv("HUGGINGFACE_HUB_CACHE", "~/old");
        QCOMPARE(Settings::fromEnvironment().cache, home_ / "old");
        qputenv("HF_HUB_CACHE", "relative");
        QCOMPARE(Settings::fromEnvironment().cache, std::filesystem::current_path() / "relative");
    }

    void eachTokenSourceOutranksTheLast() {
        qputenv("HF_HOME", "~/home");
        qputenv("HF_TOKEN", " ");
        test::writeFile(home_ / "home/token", "from-home\n");
        QCOMPARE(Settings::fromEnvironment().token, "from-home");
        test::writeFile(home_ / "elsewhere", "from-path");
        qputenv("HF_TOKEN_PATH", "~/elsewhere");
        QCOMPARE(Settings::fromEnvironment().token, "from-path");
        qputenv("HUGGING_FACE_HUB_TOKEN", "old");
        QCOMPARE(Settings::fromEnvironment().token, "old");
        qputenv("HF_TOKEN", " new ");
        QCOMPARE(Settings::fromEnvironment().token, "new");
        qputenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1");
        QCOMPARE(Settings::fromEnvironment().token, "");
    }

    void flags() {
        for (const char* name : {"HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"}) {
            for (const char* value : {"1", "on", "Yes", "TRUE"}) {
                qputenv(name, value);
                QVERIFY(Settings::fromEnvironment().offline);
            }
            qputenv(name, "0");
            QVERIFY(!Settings::fromEnvironment().offline);
        }
        qputenv("HF_HUB_DISABLE_SYMLINKS", "1");
        QVERIFY(!Settings::fromEnvironment().symlinks);
    }

    void timeouts() {
        qputenv("HF_HUB_ETAG_TIMEOUT", "1500000000");
        qputenv("HF_HUB_DOWNLOAD_TIMEOUT", "2.5");
        QCOMPARE(Settings::fromEnvironment().metadataTimeout, 24h);
        QCOMPARE(Settings::fromEnvironment().downloadTimeout, 2500ms);
        for (const char* nonsense : {"soon", "-3", "0", "nan"}) {
            qputenv("HF_HUB_ETAG_TIMEOUT", nonsense);
            QCOMPARE(Settings::fromEnvironment().metadataTimeout, 10s);
        }
    }

    void endpointAndCertificates() {
        qputenv("HF_ENDPOINT", "http://127.0.0.1/mirror/");
        qputenv("SSL_CERT_FILE", "~/roots.pem");
        qputenv("SSL_CERT_DIR", QString("~/a%1~/b").arg(QDir::listSeparator()).toUtf8());
        const Settings settings = Settings::fromEnvironment();
        QCOMPARE(settings.endpoint, "http://127.0.0.1/mirror");
        QCOMPARE(settings.certificates,
                 std::vector({home_ / "roots.pem", home_ / "a", home_ / "b"}));
    }

private:
    test::Scratch home_;
};

const test::Suite<HubSettingsTest> hubSettingsTest;

} // namespace

#include "hub_settings_test.moc"
