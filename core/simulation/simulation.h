#pragma once

#include "core/environment/ownership.h"
#include "core/loader/process.h"
#include "core/simulation/modules.h"
#include "core/simulation/named_files.h"

namespace ldscope {

// What all simulated processes of one environment share. For one thread at a time.
class Simulation {
public:
    // Reads the target's binaries and starts the interpreter.
    Simulation(const Environment& environment, Job job);
    Simulation(const Simulation&) = delete;
    Simulation& operator=(const Simulation&) = delete;

    const Environment& environment() const { return m_environment; }
    const Job& job() const { return m_job; }
    Catalog& catalog() { return m_catalog; }
    Modules& modules() { return m_modules; }
    Ownership& ownership() { return m_ownership; }
    const NamedFiles& namedFiles() const { return m_namedFiles; }

    // The target's own binaries have the numbers below this.
    std::size_t ownCount() const { return m_ownCount; }
    BinaryId interpreter() const { return m_interpreter; } // None when it is not in the target
    const LoadPtr& interpreterLoad() const { return m_interpreterLoad; }
    const Process& startedInterpreter() const { return *m_started; }

private:
    const Environment& m_environment;
    Job m_job;
    Catalog m_catalog;
    Modules m_modules;
    Ownership m_ownership;
    NamedFiles m_namedFiles;
    std::size_t m_ownCount = 0;
    BinaryId m_interpreter = BinaryId::None;
    LoadPtr m_interpreterLoad;
    std::unique_ptr<Process> m_started;
};

} // namespace ldscope
