#include "core/networks/recurrence.h"
#include "tests/support/support.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/gru.h>
#include <ATen/ops/zeros.h>

using namespace cebag::networks;

namespace {

class RecurrenceTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void itsOutputsAndGradientsAreThoseOfLibtorchsGru_data() {
        QTest::addColumn<int>("directions");
        QTest::newRow("one way") << 1;
        QTest::newRow("both ways") << 2;
    }
    void itsOutputsAndGradientsAreThoseOfLibtorchsGru() {
        QFETCH(const int, directions);
        constexpr Count units = 6;
        const std::vector<Count> lengths{3, 9, 1, 9, 4};
        Parameters parameters(7);
        const at::Tensor input = parameters.get("input", 26, 5, 2);
        const at::Tensor weighing = parameters.get("weighing", 26, directions * units, 1);
        const at::Tensor ours = gru(parameters, "g", input, Packing(lengths), units, directions);
        ours.mul(weighing).sum().backward();
        std::vector<at::Tensor> gradients;
        for (const at::Tensor& each : parameters.all()) {
            gradients.push_back(each.grad().clone());
            each.mutable_grad().zero_();
        }

        const Count gates = 3 * units * directions;
        std::vector<at::Tensor> weights;
        for (int way = 0; way < directions; ++way) {
            const auto part = [&](const char* name, Count rows, Count columns) {
                const at::Tensor both = parameters.get(name, rows, columns, 0);
                return (rows == 1 ? both[0] : both)
                    .chunk(directions)[static_cast<std::size_t>(way)];
            };
            weights.insert(weights.end(),
                           {part("g.input.weight", gates, 5), part("g.hidden.weight", gates, units),
                            part("g.input.bias", 1, gates), part("g.hidden.bias", 1, gates)});
        }
        std::vector<at::Tensor> alone;
        for (const at::Tensor& sequence : input.split_with_sizes(lengths)) {
            alone.push_back(
                std::get<0>(at::gru(sequence.unsqueeze(1), at::zeros({directions, 1, units}),
                                    weights, true, 1, 0, true, directions == 2, false)));
        }
        const at::Tensor theirs = at::cat(alone).squeeze(1);
        theirs.mul(weighing).sum().backward();
        QVERIFY(ours.allclose(theirs, 1e-4, 1e-6));
        for (std::size_t at = 0; const at::Tensor& each : parameters.all()) {
            QVERIFY(gradients[at].abs().sum().item<float>() > 0);
            QVERIFY(gradients[at++].allclose(each.grad(), 1e-3, 1e-5));
        }
    }
};

const cebag::test::Suite<RecurrenceTest> recurrenceTest;

} // namespace

#include "recurrence_test.moc"
