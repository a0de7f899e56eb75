#include "tests/app/with_hub.h"
#include "tests/support/models.h"
#include "tests/support/support.h"

using namespace cebag;
using test::Finished;

namespace {

/// When the command line uses the network, and when it does not.
class NetworkTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aMistypedModelSendsNoRequest() {
        const test::WithHub setting;
        for (const char* name : {"patients/Doe_Jane", "Doe_Jane", "./models/smol",
                                 "/no/such/folder", "huggingfacetb/smolvlm-500m-instruct"}) {
            const Finished run = setting.run({"ask", "--sample", "--model", name});
            QCOMPARE(run.status, 1);
            VERIFY_CONTAINS(run.errors, name);
        }
        // What can only be a path is not sent even when downloads are allowed.
        for (const char* name : {"Doe_Jane", "./models/smol", "/no/such/folder"}) {
            QCOMPARE(setting.run({"ask", "--sample", "--download", "--model", name}).status, 1);
        }
        QCOMPARE(setting.run({"doctor"}).status, 0);
        QCOMPARE(setting.hub.requestCount(), 0);

        QCOMPARE(setting.run({"pull", "lab/absent"}).status, 1);
        QCOMPARE_GT(setting.hub.requestCount(), 0);
    }

    void aNearMissIsAnsweredWithTheLikelyName() {
        VERIFY_CONTAINS(
            test::WithHub().run({"ask", "--sample", "--model", "smolvlm-500m-instruct"}).errors,
            "Did you mean HuggingFaceTB/SmolVLM-500M-Instruct?");
    }

    void anUnsupportedModelIsRefusedBeforeItsWeights() {
        test::WithHub setting;
        setting.hub.addModel("lab/other", {{"config.json", R"({"architectures": ["Odd"]})"},
                                           {"tokenizer.json", "{}"},
                                           {"model.safetensors", "weights"}});
        const Finished run = setting.run({"pull", "lab/other"});
        QCOMPARE(run.status, 1);
        VERIFY_CONTAINS(run.errors, "Odd");
        QCOMPARE(setting.hub.requestCount("model.safetensors"), 0);
    }

    void aDownloadCutHalfWayResumesAndThenWorksOffline() {
        test::WithHub setting;
        const std::filesystem::path folder = test::smallModelSource().folder;
        const std::uintmax_t half = file_size(folder / "model.safetensors") / 2;
        setting.hub.addFolder("lab/small", folder);
        setting.hub.cut("model.safetensors", half);
        const Finished cut = setting.run({"pull", "lab/small"});
        QCOMPARE(cut.status, 1);
        VERIFY_CONTAINS(cut.errors, "The download of lab/small stopped after");

        const QStringList ask{"ask",     "--sample", "--json", "--max-new-tokens=2",
                              "--model", "lab/small"};
        VERIFY_CONTAINS(setting.run(ask).errors, "cebag pull lab/small");
        QVERIFY(setting.run({"doctor", "--json"}).json().at("models").empty());

        setting.hub.heal();
        const Finished resumed = setting.run(ask + QStringList("--download"));
        QCOMPARE(resumed.status, 0);
        QCOMPARE(setting.hub.requests("model.safetensors").back().range,
                 "bytes=" + std::to_string(half) + "-");

        const int requests = setting.hub.requestCount();
        QCOMPARE(setting.run(ask + QStringList("--download")).out, resumed.out);
        QCOMPARE(setting.hub.requestCount(), requests);
        QCOMPARE(setting.run({"doctor", "--json"}).json().at("models").at(0),
                 "lab/small (based on SmolVLM, not a medical model)");
    }

    void doctorKeepsSecretsToItself() {
        const Finished run = test::runProgram(
            {"doctor"}, {"HF_TOKEN=hf_secret", "HF_ENDPOINT=http://user:secret@127.0.0.1"});
        VERIFY_CONTAINS(run.out, "with a token");
        QVERIFY(!(run.out + run.errors).contains("secret"));
    }
};

const test::Suite<NetworkTest> networkTest;

} // namespace

#include "network_test.moc"
