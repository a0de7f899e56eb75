#include "core/hub/http.h"
#include "tests/hub/tiny_model.h"

#include <nlohmann/json.hpp>

#include <algorithm>

using namespace cebag;
using namespace cebag::test;
using nlohmann::json;

namespace {

constexpr const char* token = "hf_madeUpForTests";

json entry(const std::string& path, const std::string& oid = configHash, const json& size = 22) {
    return {{"type", "file"}, {"path", path}, {"oid", oid}, {"size", size}};
}

MockHub::Reply listing(const json& extra) {
    return {.body = json::array({entry("config.json"), extra}).dump()};
}

bool allCarry(const std::vector<MockHub::Request>& requests, const std::string& authorization) {
    return !requests.empty() && std::ranges::all_of(requests, [&](const auto& request) {
        return request.authorization == authorization;
    });
}

class HubRefusalTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aBadIdSendsNoRequest() {
        const TinyHub tiny;
        VERIFY_CONTAINS(errorOf([&] { hub::download(tiny.settings, "lab/../tiny", {}, {}); }),
                        "not a model id. Give it as owner/name");
        QCOMPARE(tiny.server.requestCount(), 0);
    }

    void badSettingsSendNoRequest() {
        TinyHub tiny;
        tiny.settings.token = "two\nlines";
        VERIFY_CONTAINS(tiny.error(), "The access token has spaces or other characters");
        tiny.settings.endpoint = "nonsense";
        VERIFY_CONTAINS(tiny.error(), "Set HF_ENDPOINT");
        QCOMPARE(tiny.server.requestCount(), 0);
    }

    void aGatedModelNeedsTheRightToken() {
        TinyHub tiny;
        tiny.server.gate(tinyId, token);
        const QString page = QString::fromStdString(tiny.server.endpoint()) + "/lab/tiny";
        const QString error = tiny.error();
        VERIFY_CONTAINS(error, "lab/tiny is a gated model, so an access token is needed.");
        VERIFY_CONTAINS(error, page);
        VERIFY_CONTAINS(error, "in HF_TOKEN or in the model dialog");
        tiny.settings.token = "hf_another";
        VERIFY_CONTAINS(tiny.error(),
                        "your access token does not open it. Accept its terms at " + page);
        tiny.settings.token = token;
        QVERIFY(tiny.downloadsWeights());
    }

    void aMissingModelLeavesNoTrace() {
        const TinyHub tiny;
        VERIFY_CONTAINS(errorOf([&] { hub::download(tiny.settings, "lab/typo", {}, {}); }),
                        "it does not exist, or it is private. Check the spelling.");
        QCOMPARE(tiny.server.requestCount(), 1);
        QVERIFY(std::filesystem::is_empty(tiny.cache.path()));
    }

    void answersAreExplained_data() {
        QTest::addColumn<MockHub::Reply>("reply");
        QTest::addColumn<QString>("wording");
        QTest::addColumn<int>("tries");
        const auto row = [](const char* name, const MockHub::Reply& reply, const char* wording,
                            int tries) { QTest::newRow(name) << reply << wording << tries; };
        row("bad token",
            {401, {{"X-Error-Message", "Invalid credentials in Authorization header"}}},
            "does not accept your access token. Make a new one", 1);
        row("plain 401", {401}, "does not exist, or it is private", 1);
        row("plain 403", {403}, "refused access to lab/tiny (HTTP 403). Check that your network",
            1);
        row("disabled", {403, {{"X-Error-Message", "Access to this resource is disabled."}}},
            "lab/tiny has been disabled", 1);
        row("no branch", {404, {{"X-Error-Code", "RevisionNotFound"}}}, "lacks a main branch", 1);
        row("echoed token",
            {400, {{"X-Error-Message", std::string("Odd ") + token}, {"X-Request-Id", "r1"}}},
            "(HTTP 400, \"Odd (token)\", request r1)", 1);
        row("broken", {503}, "is not working properly (HTTP 503). Try again", 4);
        row("short limit", {429, {{"Retry-After", "5"}}}, "(rate limit). Try again in 5 seconds.",
            4);
        row("long limit", {429, {{"RateLimit", "\"api\";r=0;t=240"}}}, "again in 240 seconds.", 1);
        row("loop", {302, {{"Location", "main"}}}, "redirects the download without end", 21);
        row("not the web", {302, {{"Location", "data:,x"}}}, "not secure", 1);
        row("not JSON", {.body = "<html>"}, "cannot be understood", 1);
        row("bad commit", {.body = R"({"sha": "../x"})"}, "has a malformed commit", 1);
    }

    void answersAreExplained() {
        QFETCH(const MockHub::Reply, reply);
        QFETCH(const QString, wording);
        QFETCH(const int, tries);
        TinyHub tiny;
        tiny.settings.token = token;
        tiny.server.answer("/revision/", reply);
        const QString error = tiny.error();
        VERIFY_CONTAINS(error, wording);
        QVERIFY(!error.contains(token));
        QCOMPARE(tiny.server.requestCount(), tries);
    }

    void anUnreachableHubIsExplained() {
        TinyHub tiny;
        tiny.server.goDown();
        const QString error = tiny.error();
        VERIFY_CONTAINS(error, "cannot be reached");
        VERIFY_CONTAINS(error, "Check your internet connection");
        tiny.server.heal();
        tiny.server.goSilent();
        tiny.settings.metadataTimeout = std::chrono::milliseconds(10);
        VERIFY_CONTAINS(tiny.error(), "did not answer in time");
    }

    void passingFailuresAreRetried() {
        TinyHub tiny;
        tiny.server.answer("/tree/", {429}, 2);
        for (const int status : {408, 500, 502, 503, 504}) {
            tiny.server.answer(weightsName, {status}, 1);
        }
        QVERIFY(tiny.downloadsWeights());
        QCOMPARE(tiny.server.requestCount(weightsName), 6);
    }

    void unusableListingsWriteNothing_data() {
        QTest::addColumn<MockHub::Reply>("reply");
        QTest::addColumn<QString>("wording");
        for (const char* path : {"../x.json", "a/../../x", "..\\x.json", "/x.json", "C:x.json"}) {
            QTest::newRow(path) << listing(entry(path)) << "leads out of the model's folder";
        }
        json lfs = entry(weightsName);
        lfs["lfs"] = {{"oid", "../x"}};
        QTest::newRow("SHA-256") << listing(lfs) << "malformed hash";
        QTest::newRow("SHA-1") << listing(entry(weightsName, "../x")) << "malformed hash";
        QTest::newRow("size") << listing(entry(weightsName, configHash, -1)) << "hash or size";
        QTest::newRow("no weights") << listing(entry("model.gguf")) << "has no safetensors";
        QTest::newRow("no config") << MockHub::Reply{.body = "[]"} << "has no config.json";
    }

    void unusableListingsWriteNothing() {
        QFETCH(const MockHub::Reply, reply);
        QFETCH(const QString, wording);
        TinyHub tiny;
        tiny.server.answer("/tree/", reply);
        VERIFY_CONTAINS(tiny.error(), wording);
        QVERIFY(std::filesystem::is_empty(tiny.cache.path()));
    }

    void tooLittleSpaceIsFoundFirst() {
        TinyHub tiny;
        tiny.server.answer("/tree/",
                           listing(entry(weightsName, configHash, 1'000'000'000'000'000)));
        VERIFY_CONTAINS(tiny.error(),
                        QRegularExpression(R"(needs 1000000\.0 GB, but .* has [\d.]+ .B free\.)"));
        QCOMPARE(tiny.server.requestCount("/resolve/"), 0);
    }

    void anUnwritableCacheIsExplained() {
        TinyHub tiny;
        writeFile(tiny.cache / "file", "");
        tiny.settings.cache = tiny.cache / "file/hub";
        VERIFY_CONTAINS(tiny.error(), "cannot be written");
    }

    void theTokenDoesNotFollowARedirect() {
        TinyHub tiny;
        MockHub cdn;
        cdn.addModel(tinyId, tinyFiles());
        cdn.cut(weightsName, 1000, 1);
        tiny.server.redirectTo(cdn);
        tiny.settings.token = token;
        QVERIFY(tiny.downloadsWeights());
        QVERIFY(allCarry(tiny.server.requests(), std::string("Bearer ") + token));
        QVERIFY(allCarry(cdn.requests(), ""));
        QCOMPARE(cdn.requests().back().range, "bytes=1000-");
        QCOMPARE(tiny.server.requestCount(weightsName), 2);
    }

    void theTokenDoesNotFollowALinkToAnotherPage() {
        TinyHub tiny;
        MockHub other;
        other.addModel(tinyId, tinyFiles());
        const std::string page = other.endpoint() + "/api/models/lab/tiny/tree/main";
        tiny.server.answer("/tree/", {200, {{"Link", '<' + page + ">; rel=\"next\""}}, "[]"});
        tiny.settings.token = token;
        QVERIFY(tiny.downloadsWeights());
        QVERIFY(allCarry(other.requests(), ""));
    }

    void aRenamedModelKeepsTheToken() {
        TinyHub tiny;
        tiny.server.addModel("lab/new", tinyFiles());
        tiny.server.gate("lab/new", token);
        tiny.server.answer("/lab/tiny/resolve/" + tiny.commit + '/' + weightsName,
                           {307, {{"Location", "/lab/new/resolve/main/model.safetensors"}}});
        tiny.settings.token = token;
        QVERIFY(tiny.downloadsWeights());
    }

    void originsDifferBySchemeHostOrPort() {
        const QUrl origin("https://localhost/a");
        QVERIFY(hub::sameOrigin(origin, QUrl("https://LOCALHOST:443/b")));
        for (const char* url : {"http://localhost:443", "https://localhost:444",
                                "https://127.0.0.1", "https://localhost@127.0.0.1"}) {
            QVERIFY2(!hub::sameOrigin(origin, QUrl(url)), url);
        }
    }

    void httpsNeverLeadsToHttp() {
        const QUrl from("https://localhost/a/b");
        QCOMPARE(hub::followLink(from, "../c?d=%2F").toEncoded(), "https://localhost/c?d=%2F");
        VERIFY_CONTAINS(errorOf([&] { hub::followLink(from, "http://localhost/a/b"); }),
                        "an address that is not secure");
    }
};

const test::Suite<HubRefusalTest> hubRefusalTest;

} // namespace

#include "hub_refusal_test.moc"
