#include "sim/check/finding_log.h"

#include <fmt/core.h>

namespace tmasim {
namespace {

// Unrolled code can repeat one mistake over thousands of pairs of lines.
constexpr int kMostFindingsOfOneRule = 20;
constexpr SiteId kNoSite = UINT32_MAX;

std::vector<SiteId> representatives_of(const SourceMap& sources) {
  std::map<std::pair<std::uint32_t, int>, SiteId> first_on_line;
  std::vector<SiteId> representatives;
  for (const Site& site : sources.sites) {
    const auto id = static_cast<SiteId>(representatives.size());
    representatives.push_back(
        site.user_line == 0 ? id : first_on_line.try_emplace({site.user_file, site.user_line}, id).first->second);
  }
  return representatives;
}

}  // namespace

FindingLog::FindingLog(const Program& program)
    : program_(program), silenced_(*program.sources), representatives_(representatives_of(*program.sources)) {}

void FindingLog::add(const Finding& finding, std::int64_t count) {
  const SiteId first = finding.labels.empty() ? kNoSite : finding.labels[0].origin.site;
  const SiteId second = finding.labels.size() < 2 ? first : finding.labels[1].origin.site;
  if (!counted_as_repeat(*finding.rule, first, second, count)) {
    record(finding, key_of(*finding.rule, first, second), count);
  }
}

FindingLog::Key FindingLog::key_of(const Rule& rule, SiteId first, SiteId second) const {
  const auto [low, high] = std::minmax({representative(first), representative(second)});
  return {&rule, low, high};
}

bool FindingLog::silenced(const Rule& rule, SiteId site) const {
  return site != kNoSite && silenced_.silences(rule, program_.sources->sites[site]);
}

bool FindingLog::counted_as_repeat(const Rule& rule, SiteId first, SiteId second, std::int64_t count) {
  if (silenced(rule, first) || silenced(rule, second)) return true;
  const auto known = entries_.find(key_of(rule, first, second));
  if (known == entries_.end() || known->second.order.first > now) return false;
  known->second.count += count;
  return true;
}

void FindingLog::record(Finding finding, const Key& key, std::int64_t count) {
  Entry& entry = entries_[key];
  entry = {std::move(finding), entry.count + count, {now, recorded_++}};
}

ReportedLabel FindingLog::reported(const Label& label) const {
  const SourceMap& sources = *program_.sources;
  const Origin& origin = label.origin;
  const Site& site = sources.sites[origin.site];
  ReportedLabel result;
  result.place = sources.place_of(origin.site);
  result.source = sources.line_of(origin.site);
  result.length = site.length > 0 ? site.length : std::max(1, static_cast<int>(result.source.size()) - site.column + 1);
  result.text = label.text;
  if (site.user_line > 0) {
    result.user_place = {sources.files[site.user_file].name(), site.user_line};
    result.user_source = sources.files[site.user_file].line(site.user_line);
  }
  result.cta = origin.cta;
  if (origin.cta == Origin::kNoCta) return result;
  result.warp = program_.kernel->warps[origin.warp].name;
  const std::vector<std::string>& loops = sources.loop_names[site.loops];
  for (std::size_t depth = std::min(loops.size(), origin.loops.size()); depth-- > 0;) {
    result.loops.emplace_back(loops[depth], origin.loops[depth]);
  }
  return result;
}

ReportedFinding FindingLog::reported(const Entry& entry) const {
  const Finding& finding = entry.finding;
  ReportedFinding result;
  result.severity = finding.rule->severity;
  result.kind = finding.rule->kind;
  result.rule = finding.rule->name;
  result.basis = finding.rule->basis;
  result.message = finding.message;
  result.help = finding.help;
  result.count = entry.count;
  result.missing_feature = finding.missing_feature;
  for (const Label& label : finding.labels) {
    const int line = result.labels.emplace_back(reported(label)).place.line;
    if (line > 0 && std::ranges::count(result.lines, line) == 0) result.lines.push_back(line);
  }
  return result;
}

std::vector<ReportedFinding> FindingLog::finish() {
  struct Tally {
    int findings = 0;
    std::size_t last_shown = 0;
  };
  std::vector<const Entry*> ordered;
  ordered.reserve(entries_.size());
  for (const auto& [key, entry] : entries_) ordered.push_back(&entry);
  std::ranges::sort(ordered, {},
                    [](const Entry* entry) { return std::pair(entry->finding.rule->severity, entry->order); });
  std::map<const Rule*, Tally> tallies;
  std::vector<ReportedFinding> findings;
  for (const Entry* entry : ordered) {
    const Rule& rule = *entry->finding.rule;
    const auto is_silenced = [&](const Label& label) { return silenced(rule, label.origin.site); };
    if (std::ranges::any_of(entry->finding.labels, is_silenced)) continue;
    Tally& tally = tallies[&rule];
    if (++tally.findings > kMostFindingsOfOneRule) continue;
    tally.last_shown = findings.size();
    findings.push_back(reported(*entry));
  }
  for (const auto& [rule, tally] : tallies) {
    if (tally.findings <= kMostFindingsOfOneRule) continue;
    findings[tally.last_shown].message +=
        fmt::format(" ({} more places break this rule)", tally.findings - kMostFindingsOfOneRule);
  }
  return findings;
}

}  // namespace tmasim
