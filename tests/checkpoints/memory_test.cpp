#include "core/engine/encoder.h"
#include "core/inference/nli.h"
#include "core/inference/resident.h"
#include "tests/engine/tiny_models.h"
#include "tests/support/support.h"

#include <c10/core/CPUAllocator.h>

#include <map>

using namespace cebag;

namespace {

constexpr std::size_t megabyte = 1'000'000;

/// Gives the processor a GPU's way of running out of memory, for as long as it lives.
class SmallDevice : public c10::Allocator {
public:
    SmallDevice() : usual_(c10::GetCPUAllocator()) { c10::SetCPUAllocator(this); }
    ~SmallDevice() override { c10::SetCPUAllocator(usual_); }
    SmallDevice(const SmallDevice&) = delete;
    SmallDevice& operator=(const SmallDevice&) = delete;

    std::size_t capacity = std::numeric_limits<std::size_t>::max();
    std::size_t used = 0;
    std::size_t peak = 0;
    int refusals = 0;
    int failAfter = -1; ///< So many more requests succeed, and then one fails.

    c10::DataPtr allocate(std::size_t bytes) override {
        if (used + bytes > capacity || failAfter-- == 0) {
            ++refusals;
            C10_THROW_ERROR(OutOfMemoryError, "out of memory");
        }
        peak = std::max(peak, used += bytes);
        auto* block = new Block{usual_->allocate(bytes), bytes, this};
        return {block->memory.get(), block, &release, c10::kCPU};
    }
    void copy_data(void* to, const void* from,
                   std::size_t count) const override { // NOLINT(readability-identifier-naming)
        default_copy_data(to, from, count);
    }

private:
    struct Block {
        c10::DataPtr memory;
        std::size_t bytes;
        SmallDevice* device;
    };

    static void release(void* context) {
        const std::unique_ptr<Block> block(static_cast<Block*>(context));
        block->device->used -= block->bytes;
    }

    c10::Allocator* usual_;
};

/// Questions on three images in turn, as a block has them.
std::vector<Sequence> block() {
    const std::vector<test::TinyCase> cases = test::tinyCases("gemma3");
    std::vector<Sequence> sequences;
    for (int number = 0; number < 24; ++number) {
        Prompt prompt = cases[static_cast<std::size_t>(number) % cases.size()].prompt;
        prompt.shared = prompt.ids.size() - 4;
        prompt.ids.back() = number;
        sequences.push_back({prompt,
                             Generate{.maxTokens = 8, .sampling = {.temperature = 1, .seed = 3}},
                             Prompt{{1, 2, number}}});
    }
    return sequences;
}

double distance(const std::vector<Result<Pass>>& left, const std::vector<Result<Pass>>& right) {
    double largest = 0;
    for (std::size_t i = 0; i < left.size(); ++i) {
        const Pass& one = left[i].value();
        const Pass& other = right[i].value();
        largest = std::max({largest, test::distance(one.tokens, other.tokens),
                            test::distance(one.contrast, other.contrast)});
    }
    return largest;
}

std::unique_ptr<Decoder> tinyGemma(std::size_t batchBytes) {
    ModelSpec spec = test::tinySpec("gemma3");
    spec.batchBytes = batchBytes;
    return engine::loadDecoder(spec, test::tinyFolder("gemma3"),
                               {engine::Precision::Float32, "cpu", 1}, {}, {});
}

/// Holds the program to what it has taken so far and this much more.
void allow(std::size_t bytes) {
    qputenv("CEBAG_MEMORY", "1000");
    const std::uintmax_t taken =
        1'000'000 * megabyte - engine::freeMemory({.device = "cpu"}).value_or(0);
    qputenv("CEBAG_MEMORY", QByteArray::number(static_cast<double>(taken + bytes) / 1e9));
}

/// A network of 100 MB that counts its loads.
struct Hog {
    Hog(const char* name, std::size_t claimed = 100 * megabyte)
        : resident({name, {claimed, 0}}, {engine::Precision::Float32, "cpu"},
                   [this](const engine::OnLoadProgress&, const std::stop_token&) {
                       ++loads;
                       return std::make_unique<std::string>(100 * megabyte, 'x');
                   }) {}

    int loads = 0;
    Resident<std::string> resident;
};

class MemoryTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void cleanup() { qunsetenv("CEBAG_MEMORY"); }

    void aLargeModelsBatchGoesInGroupsWithTheSameResults() {
        SmallDevice device;
        const auto whole = tinyGemma(0);
        const auto grouped = tinyGemma(60'000);
        const auto peakOf = [&](Decoder& decoder, std::vector<Result<Pass>>& passes) {
            const std::size_t before = device.peak = device.used;
            passes = decoder.run(block(), {}, {});
            return device.peak - before;
        };
        std::vector<Result<Pass>> atOnce;
        std::vector<Result<Pass>> inGroups;
        QCOMPARE_LT(2 * peakOf(*grouped, inGroups), peakOf(*whole, atOnce));
        QCOMPARE_LT(distance(inGroups, atOnce), test::float32Tolerance);
        QCOMPARE(grouped->workDone().positions, whole->workDone().positions);
    }

    void runningOutOfDeviceMemoryShrinksTheBatch() {
        SmallDevice device;
        const auto expected = tinyGemma(0)->run(block(), {}, {});
        const std::size_t needed = device.peak;
        const auto decoder = tinyGemma(0);
        device.capacity = (device.used + needed) / 2;
        QCOMPARE_LT(distance(decoder->run(block(), {}, {}), expected), test::float32Tolerance);
        QCOMPARE_GT(device.refusals, 0);

        device.capacity = 1000;
        VERIFY_CONTAINS(test::errorOf([&] { decoder->run(block(), {}, {}); }),
                        "too little free memory for a prompt");
        VERIFY_CONTAINS(test::errorOf([&] { tinyGemma(0); }),
                        "too little free memory for the model's weights");
        device.capacity = needed;
        QCOMPARE_LT(distance(decoder->run(block(), {}, {}), expected), test::float32Tolerance);
    }

    void aTokenIsToldOnceEvenIfItsBatchStartsAgain() {
        SmallDevice device;
        std::map<std::size_t, std::vector<Token>> told;
        const auto onToken = [&](std::size_t index, const Token& token) {
            told[index].push_back(token);
            device.failAfter =
                device.refusals == 0 && told[index].size() == 3 ? 0 : device.failAfter;
        };
        const auto passes = tinyGemma(0)->run(block(), onToken, {});
        QCOMPARE(device.refusals, 1);
        for (std::size_t index = 0; index < passes.size(); ++index) {
            QCOMPARE(test::idsOf(told[index]), test::idsOf(passes[index].value().tokens));
        }
    }

    void theEncoderShrinksItsBatchToo() {
        NEED_DATA("checkpoints");
        SmallDevice device;
        const std::filesystem::path folder = test::reference("checkpoints/deberta");
        const auto encoder = engine::loadEncoder(describeNli(folder).network, folder,
                                                 {engine::Precision::Float32, "cpu", 1}, {});
        std::vector<Ids> inputs;
        inputs.reserve(30);
        for (TokenId id = 0; id < 30; ++id) {
            inputs.emplace_back(30, id);
        }
        device.peak = device.used;
        const auto expected = encoder->run(inputs, {});
        device.capacity = device.used + (device.peak - device.used) / 3;
        const auto found = encoder->run(inputs, {});
        QCOMPARE_GT(device.refusals, 0);
        for (std::size_t i = 0; i < inputs.size(); ++i) {
            QCOMPARE_LT(std::abs(found[i].value()[0] - expected[i].value()[0]), 1e-4);
        }
    }

    void modelsTakeTurnsOnlyWhenTheyMust() {
        allow(250 * megabyte);
        Hog first("first");
        Hog second("second");
        Hog third("third");
        for (Hog* hog : {&first, &second, &first, &second, &first}) {
            QCOMPARE(hog->resident.get({}).back(), 'x');
        }
        QCOMPARE(first.loads + second.loads, 2);
        // The one used longest ago makes way.
        for (Hog* hog : {&third, &first, &second}) {
            hog->resident.get({});
        }
        QCOMPARE(first.loads, 1);
        QCOMPARE(second.loads, 2);

        const Demand one{"", {100 * megabyte, 0}};
        QVERIFY(fitTogether(std::vector{one, one}, {.device = "cpu"}));
        QVERIFY(!fitTogether(std::vector{one, one, one}, {.device = "cpu"}));
    }

    void aModelThatCannotFitIsRefusedAndEvictsNone() {
        allow(250 * megabyte);
        Hog small("small");
        small.resident.get({});
        Hog large("large", 400 * megabyte);
        const QString refusal = test::errorOf([&] { large.resident.get({}); });
        VERIFY_CONTAINS(refusal, "large needs about 400 MB of memory in float32");
        VERIFY_CONTAINS(refusal, "bfloat16 (about 200 MB)");
        small.resident.get({});
        QCOMPARE(small.loads + large.loads, 1);
    }

    void aPromptTooLongForTheMemoryIsRefused() {
        const auto decoder = tinyGemma(0);
        allow(250 * megabyte);
        const std::vector<Sequence> sequence{{{Ids(20'000, 1)}, Generate{1}}};
        VERIFY_CONTAINS(test::errorOf([&] { decoder->run(sequence, {}, {}); }),
                        "A prompt of 20000 tokens needs about");
    }

    void aMalformedAmountIsNamed() {
        for (const char* text : {"8GB", "-1", "1,5"}) {
            qputenv("CEBAG_MEMORY", text);
            VERIFY_CONTAINS(test::errorOf([] { roomOn({.device = "cpu"}); }), "CEBAG_MEMORY");
        }
    }
};

const test::Suite<MemoryTest> memoryTest;

} // namespace

#include "memory_test.moc"
