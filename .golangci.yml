version: "2"

run:
  build-tags: [full, live]

formatters:
  enable: [gofmt]

linters:
  enable: [bodyclose, depguard, errorlint, misspell, nilerr, nolintlint, revive, rowserrcheck, sqlclosecheck, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
  settings:
    misspell:
      ignore-rules: [teh, recieve] # the typos that tests and demos fix
    # Imports run one way: cmd, then the loops, then deliver, then the sources and the guard, then their parts.
    depguard:
      rules:
        no-notifications:
          deny:
            - { pkg: github.com/fsnotify, desc: changes are found by polling }
        below-cmd:
          files: ["**/internal/**", "!**/demo/**", "**/deliver/**", "**/guard/**", "**/snapshot/**", "**/gitwatch/**", "**/hooks/**", "!$test"]
          deny:
            - { pkg: hypervigilant/cmd, desc: only programs import the command line }
        below-loops:
          files: ["**/internal/**", "**/deliver/**", "**/guard/**", "**/snapshot/**", "**/gitwatch/**", "**/hooks/**", "!$test"]
          deny:
            - { pkg: hypervigilant/internal/watch, desc: only commands run the loops }
            - { pkg: hypervigilant/internal/review, desc: only commands run the loops }
        below-deliver:
          files: ["**/internal/**", "**/guard/**", "**/snapshot/**", "**/gitwatch/**", "**/hooks/**",
            "!**/internal/watch/**", "!**/internal/review/**", "!$test"]
          deny:
            - { pkg: hypervigilant/deliver, desc: only the loops deliver }
        deliver:
          files: ["**/deliver/**", "!$test"]
          deny:
            - { pkg: hypervigilant/snapshot, desc: delivery does not know where changes come from }
            - { pkg: hypervigilant/gitwatch, desc: delivery does not know where changes come from }
            - { pkg: hypervigilant/hooks, desc: delivery does not know where changes come from }
        sources:
          files: ["**/guard/**", "**/snapshot/**", "**/gitwatch/**", "**/hooks/**", "!$test"]
          deny:
            - { pkg: hypervigilant/internal/letta, desc: only deliver talks to the server }
            - { pkg: hypervigilant/internal/backend, desc: only deliver talks to the server }
        snapshot:
          files: ["**/snapshot/**", "!$test"]
          deny:
            - { pkg: hypervigilant/gitwatch, desc: the scanner knows nothing of git }
            - { pkg: hypervigilant/internal/git, desc: the scanner knows nothing of git }
            - { pkg: hypervigilant/guard, desc: the scanner knows nothing of agents }
