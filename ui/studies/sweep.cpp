#include "ui/studies/sweep.h"

#include "ui/figures/convert.h"

namespace cebag::ui {

Sweep::Sweep(ModelService& service, CaseTable& table) : service_(&service), table_(&table) {}

Sweep::~Sweep() {
    if (running_) {
        running_->request_stop();
    }
}

void Sweep::start(std::vector<Step> steps, std::string question, Protocol protocol) {
    clear();
    steps_ = std::move(steps);
    question_ = std::move(question);
    protocol_ = std::move(protocol);
    askNext();
}

void Sweep::stop() {
    if (running_) {
        running_->request_stop();
        running_.reset();
        Q_EMIT progressed();
    }
}

void Sweep::clear() {
    stop();
    steps_.clear();
    done_.clear();
    Q_EMIT progressed();
}

void Sweep::askNext() {
    running_.reset();
    while (done_.size() < steps_.size() && !running_) {
        const Sources images{steps_[done_.size()].image};
        const EntryPointer known = table_->find(ownCollection(), images, {}, question_);
        if (known && known->findings.own) {
            table_->takeTurn(*known);
            done_.push_back(known);
            continue;
        }
        running_ = service_->ask(
            {images, question_, std::nullopt, protocol_},
            [this, images](const Result<Evidence>& outcome) {
                done_.push_back(table_->findOrAdd(ownCollection(), images, question_, nullptr));
                table_->takeTurn(*done_.back());
                table_->record(done_.back(), outcome, service_->model().value_or(ModelInfo()),
                               protocol_);
                askNext();
            });
    }
    Q_EMIT progressed();
}

Profile Sweep::profile() const {
    if (steps_.empty()) {
        return {};
    }
    Profile profile{steps_.front().slice + 1, steps_.back().slice + 1};
    for (std::size_t i = 0; i < done_.size(); ++i) {
        const Findings& findings = done_[i]->findings;
        profile.points.append({steps_[i].slice + 1, findings.score,
                               qString(findings.own ? findings.own->answer : "")});
    }
    return profile;
}

bool Sweep::includes(const EntryPointer& entry) const {
    return std::ranges::count(done_, entry) > 0;
}

} // namespace cebag::ui
