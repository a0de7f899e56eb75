#include "core/learn/kernel_ridge.h"

#include <Eigen/Cholesky>

#include <algorithm>

namespace cebag::learn {

/// With A the inverse of the penalised similarities, leaving out a group g changes its residuals to
/// inverse(A_gg) x weights_g. A_gg comes from the group's columns of the factor's inverse.
Ridge fitRidge(Matrix similarities, float strength, const Vector& targets,
               std::span<const std::uint32_t> groups) {
    constexpr Index columnsTogether = 128;
    const Index count = targets.size();
    similarities.diagonal().array() += strength;
    const Eigen::LLT<Eigen::Ref<Matrix>> factor(similarities);
    Ridge ridge{factor.solve(targets), targets};

    const auto endOfGroup = [&](Index member) {
        const auto rest = groups.subspan(static_cast<std::size_t>(member));
        return member + (std::ranges::find_if(rest, [&](auto group) { return group != rest[0]; }) -
                         rest.begin());
    };
    for (Index first = 0; first < count;) {
        const Index end = endOfGroup(std::min(first + columnsTogether, count) - 1);
        // Above the diagonal they are zero, which saves two thirds of the work.
        Matrix columns = Matrix::Identity(count - first, end - first);
        similarities.bottomRightCorner(count - first, count - first)
            .triangularView<Eigen::Lower>()
            .solveInPlace(columns);
        for (Index member = first; member < end;) {
            const Index size = endOfGroup(member) - member;
            const auto own = columns.middleCols(member - first, size);
            Matrix block = own.transpose() * own;
            const Vector weights = ridge.weights.segment(member, size);
            ridge.heldOut.segment(member, size) -=
                Eigen::LLT<Eigen::Ref<Matrix>>(block).solve(weights);
            member += size;
        }
        first = end;
    }
    return ridge;
}

} // namespace cebag::learn
