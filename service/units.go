package service

import (
	"fmt"
	"html"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const (
	systemdName = "hypervigilant.service"
	launchdName = "local.hypervigilant"
)

// A signal ends the service with 130. Exit code 2 is a mistake in the setup, which a restart does not mend.
const systemdText = `[Unit]
Description=Hypervigilant

[Service]
ExecStart=%s service run
%sKillMode=mixed
SuccessExitStatus=130
Restart=on-failure
RestartSec=10
RestartPreventExitStatus=2

[Install]
WantedBy=default.target
`

const launchdText = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key><string>%s</string>
  <key>ProgramArguments</key>
  <array><string>%s</string><string>service</string><string>run</string></array>
  <key>EnvironmentVariables</key>
  <dict>
%s  </dict>
  <key>KeepAlive</key><true/>
  <key>ThrottleInterval</key><integer>30</integer>
  <key>StandardOutPath</key><string>%[4]s</string>
  <key>StandardErrorPath</key><string>%[4]s</string>
</dict>
</plist>
`

func systemdUnit(configDir, program string, env []variable) unit {
	quote := func(text string) string { return strings.ReplaceAll(strconv.Quote(text), "%", "%%") }
	var lines strings.Builder
	for _, v := range env {
		fmt.Fprintf(&lines, "Environment=%s\n", quote(v.name+"="+v.value))
	}
	return unit{
		file:  filepath.Join(configDir, "systemd", "user", systemdName),
		text:  fmt.Sprintf(systemdText, quote(program), lines.String()),
		start: [][]string{{"systemctl", "--user", "daemon-reload"}, {"systemctl", "--user", "enable", "--now", systemdName}},
		stop:  []string{"systemctl", "--user", "disable", "--now", systemdName},
	}
}

func launchdUnit(home, program string, env []variable) unit {
	var lines strings.Builder
	for _, v := range env {
		fmt.Fprintf(&lines, "    <key>%s</key><string>%s</string>\n", v.name, html.EscapeString(v.value))
	}
	file, log := filepath.Join(home, "Library", "LaunchAgents", launchdName+".plist"), filepath.Join(home, "Library", "Logs", "hypervigilant.log")
	domain := "gui/" + strconv.Itoa(os.Getuid())
	return unit{
		file:  file,
		text:  fmt.Sprintf(launchdText, launchdName, html.EscapeString(program), lines.String(), html.EscapeString(log)),
		start: [][]string{{"launchctl", "bootstrap", domain, file}},
		stop:  []string{"launchctl", "bootout", domain + "/" + launchdName},
	}
}
