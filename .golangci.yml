version: "2"

run:
  build-tags: [full, live, drives]

formatters:
  enable: [gofmt]

linters:
  enable: [bodyclose, depguard, errorlint, misspell, nilerr, nolintlint, revive, rowserrcheck, sqlclosecheck, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
  settings:
    misspell:
      ignore-rules: [teh, recieve] # the typos that tests and demos fix
    # Imports run one way, down these floors: cmd; lsp and mcp; engine; engine/review and engine/intake; deliver;
    # guard, snapshot, gitwatch and hooks; internal.
    depguard:
      rules:
        no-notifications:
          deny:
            - { pkg: github.com/fsnotify, desc: changes are found by polling }
        product:
          files: ["$all", "!$test", "!**/bench/**", "!**/demo/**", "!**/internal/testkit/**"]
          deny:
            - { pkg: hypervigilant/internal/testkit, desc: "the stand-ins are for tests, demos and benchmarks" }
        cmd:
          files: ["**/cmd/**", "!$test"]
          deny:
            - { pkg: hypervigilant/deliver, desc: a use case belongs in the engine }
            - { pkg: hypervigilant/engine/intake, desc: a use case belongs in the engine }
        service:
          files: ["**/service/*.go", "!$test"]
          deny:
            - { pkg: hypervigilant/cmd, desc: only programs import the command line }
            - { pkg: hypervigilant/deliver, desc: a use case belongs in the engine }
            - { pkg: hypervigilant/internal/ui, desc: "the service speaks in events, and knows no terminal" }
        inbox:
          files: ["**/inbox/*.go", "!$test"]
          deny:
            - { pkg: hypervigilant/service, desc: the service hands the inbox its projects }
            - { pkg: hypervigilant/deliver, desc: a use case belongs in the engine }
            - { pkg: hypervigilant/guard, desc: only the engine reads and writes files for the page }
        protocols:
          files: ["**/lsp/*.go", "**/mcp/*.go", "!$test"]
          deny:
            - { pkg: hypervigilant/cmd, desc: only programs import the command line }
            - { pkg: hypervigilant/deliver, desc: a use case belongs in the engine }
            - { pkg: hypervigilant/engine/intake, desc: a use case belongs in the engine }
            - { pkg: hypervigilant/guard, desc: nothing that arrives by a protocol writes to a file }
            - { pkg: hypervigilant/internal/ui, desc: only the protocol may reach stdout }
        engine:
          files: ["**/engine/**", "**/deliver/**", "**/guard/**", "**/snapshot/**", "**/gitwatch/**", "**/hooks/**", "!$test"]
          deny:
            - { pkg: hypervigilant/cmd, desc: only programs import the command line }
            - { pkg: hypervigilant/lsp, desc: the interfaces call the engine }
            - { pkg: hypervigilant/mcp, desc: the interfaces call the engine }
            - { pkg: hypervigilant/internal/ui, desc: "the engine speaks in events, and knows no terminal" }
        below-engine:
          files: ["**/deliver/**", "**/guard/**", "**/snapshot/**", "**/gitwatch/**", "**/hooks/**", "!$test"]
          deny:
            - { pkg: hypervigilant/engine, desc: the engine drives these }
        internal:
          files: ["**/internal/**", "!**/demo/**", "!$test"]
          list-mode: lax
          allow: [hypervigilant/internal]
          deny:
            - { pkg: hypervigilant/, desc: internal is the lowest floor }
        deliver:
          files: ["**/deliver/**", "!$test"]
          deny:
            - { pkg: hypervigilant/snapshot, desc: delivery does not know where changes come from }
            - { pkg: hypervigilant/gitwatch, desc: delivery does not know where changes come from }
            - { pkg: hypervigilant/hooks, desc: delivery does not know where changes come from }
        sources:
          files: ["**/guard/**", "**/snapshot/**", "**/gitwatch/**", "**/hooks/**", "!$test"]
          deny:
            - { pkg: hypervigilant/deliver, desc: only the engine delivers }
            - { pkg: hypervigilant/internal/letta, desc: only deliver talks to the server }
            - { pkg: hypervigilant/internal/backend, desc: only deliver talks to the server }
        snapshot:
          files: ["**/snapshot/**", "!$test"]
          deny:
            - { pkg: hypervigilant/gitwatch, desc: the scanner knows nothing of git }
            - { pkg: hypervigilant/internal/git, desc: the scanner knows nothing of git }
            - { pkg: hypervigilant/guard, desc: the scanner knows nothing of agents }
