package job

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/harvest/harvest/downloader"
	"github.com/harvest/harvest/internal/feed/publish"
	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/namers"
)

// Job is a checked job file.
type Job struct {
	Tasks   []downloader.Task
	Targets []Target
	Check   *Check   // nil if the job has no gate
	Idle    []Target // the targets that are not to run, whose records must still be spared

	folders []string // of every source and target
}

// PageOf returns the file for the check's page about dir, or "". If the job has
// several folders, its name tells which.
func (j *Job) PageOf(dir string) string {
	if j.Check.Page == "" || len(j.folders) < 2 {
		return j.Check.Page
	}
	name := filepath.Base(dir)
	if slices.ContainsFunc(j.folders, func(other string) bool { return other != filepath.Clean(dir) && filepath.Base(other) == name }) {
		name += fmt.Sprintf("-%d", slices.Index(j.folders, filepath.Clean(dir))+1)
	}
	ending := filepath.Ext(j.Check.Page)
	return strings.TrimSuffix(j.Check.Page, ending) + "-" + name + ending
}

func (j *Job) addFolder(dir string) {
	if dir = filepath.Clean(dir); !slices.Contains(j.folders, dir) {
		j.folders = append(j.folders, dir)
	}
}

// Load reads a job file and checks all of it, without going online. A non-empty
// only keeps just the sources and targets so named. The show modifier writes to show.
func Load(path string, only []string, show io.Writer) (*Job, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	l := loader{Environment: Environment{BaseDir: filepath.Dir(path), Show: show}, only: only}
	if err := l.load(data); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &l.job, nil
}

type loader struct {
	Environment
	only []string

	defaults mapping
	names    []string // of every source and target
	folders  []string // of the sources
	// credentialHosts are the hosts that would get the credentials under defaults.
	credentialHosts []string
	job             Job
}

func (l *loader) load(data []byte) error {
	top, err := readDocument(data)
	if err != nil {
		return err
	}
	if err := top.checkKeys("defaults", "tables", "sources", "check", "publish"); err != nil {
		return err
	}
	if err := cmp.Or(l.readTables(top.get("tables")), l.readDefaults(top.get("defaults")), l.readCheck(top.get("check"))); err != nil {
		return err
	}
	if err := eachItem(top.get("sources"), l.readSource); err != nil {
		return err
	}
	if err := eachItem(top.get("publish"), l.readTarget); err != nil {
		return err
	}
	if len(top.get("sources").items())+len(top.get("publish").items()) == 0 {
		return errors.New("the job has no sources")
	}
	for _, name := range l.only {
		if len(l.names) == 0 {
			return fmt.Errorf("nothing is named %q; give the entries name keys", name)
		} else if !slices.Contains(l.names, name) {
			return fmt.Errorf("nothing is named %q; the names are %s", name, strings.Join(l.names, ", "))
		}
	}
	return nil
}

func (l *loader) readTables(tables *entry) error {
	if tables == nil || isNull(tables.value) {
		return nil
	}
	var nodes map[string]map[string]yaml.Node
	if err := tables.value.Decode(&nodes); err != nil {
		return tables.errorf("each table must map texts to texts: %s", strings.Join(strings.Fields(err.Error()), " "))
	}
	l.Tables = namers.Tables{}
	for _, name := range slices.Sorted(maps.Keys(nodes)) {
		l.Tables[name] = map[string]string{}
		for _, key := range slices.Sorted(maps.Keys(nodes[name])) {
			word, err := scalar(key, new(nodes[name][key]))
			if err != nil {
				return err
			}
			l.Tables[name][key] = word
		}
	}
	return nil
}

func (l *loader) readDefaults(defaults *entry) (err error) {
	if defaults == nil {
		return nil
	}
	if l.defaults, err = readMapping(defaults.value); err != nil {
		return err
	}
	if name := l.defaults.get("name"); name != nil {
		return name.errorf("each source needs a name of its own")
	}
	if replaces := l.defaults.get("replaces"); replaces != nil {
		return replaces.errorf("only one source can replace another, so give this to that source")
	}
	if err := l.defaults.checkKeys(optionNames(SourceOptions)...); err != nil {
		return err
	}
	// Report a bad default even if every source overrides it.
	return apply(l.defaults.withoutSecrets(), SourceOptions, &SourceConfig{Environment: l.Environment})
}

// wanted reports whether the named source or target is to run.
func (l *loader) wanted(name string) bool { return len(l.only) == 0 || slices.Contains(l.only, name) }

func (l *loader) readSource(item mapping, line int) error {
	protocol, location, err := protocolOf(item, line, SourceOptions, Thredds, GeoNetwork, CSW, WAF, URLs)
	if err != nil {
		return err
	}
	own := item.without(string(protocol))
	inherited := l.defaultsFor(own, protocol)
	settings := slices.Concat(inherited, own)
	source := &SourceConfig{Environment: l.Environment, Protocol: protocol}
	// Secrets are applied later, so that a source left out by --only is checked
	// without needing its environment variables.
	if err := apply(settings.withoutSecrets(), SourceOptions, source); err != nil {
		return err
	}
	if source.Downloader.Dir == "" {
		return fmt.Errorf("line %d: the source has no out folder; give one here or under defaults", line)
	}
	if folder := l.resolve(source.Downloader.Dir); !slices.Contains(l.folders, folder) {
		l.folders = append(l.folders, folder)
		l.job.addFolder(folder)
	}
	if name := source.Downloader.Name; !l.wanted(name) {
		return l.addName(name, line)
	}

	if source.Locations, err = location.locations(); err != nil {
		return err
	}
	if err := apply(settings.secrets(), SourceOptions, source); err != nil {
		return err
	}
	if err := l.checkCACert(settings, source.Downloader.Network.CACert); err != nil {
		return err
	}
	task, err := source.Task()
	if err != nil {
		return location.errorf("%w", err)
	}
	l.job.Tasks = append(l.job.Tasks, task)
	return cmp.Or(l.checkDefaultCredentials(inherited.secrets(), task), l.addName(task.Downloader.Name, line))
}

// defaultsFor returns the defaults that hold for a source with these settings of its own.
func (l *loader) defaultsFor(own mapping, protocol Protocol) mapping {
	inherited := l.defaults.keep(func(e *entry) bool {
		return own.get(e.key) == nil && Select(SourceOptions, e.key)[0].AppliesTo(protocol)
	})
	if prune := own.get("prune"); prune != nil {
		if on, _ := boolean(prune.value.Value); !on { // either of these would turn pruning back on
			return inherited.without("prune-excluded").without("force-prune")
		}
	}
	return inherited
}

// checkCACert loads the file on its own, so that an error names the ca-cert line.
func (l *loader) checkCACert(settings mapping, path string) error {
	if path == "" {
		return nil
	}
	client, err := fetch.New(fetch.Config{Settings: fetch.Settings{CACert: l.resolve(path)}})
	if err != nil {
		return settings.get("ca-cert").errorf("%w", err)
	}
	client.Close()
	return nil
}

// checkDefaultCredentials refuses credentials under defaults that would reach several servers.
func (l *loader) checkDefaultCredentials(secrets mapping, task downloader.Task) error {
	if len(secrets) == 0 {
		return nil
	}
	source, err := task.Source.Describe()
	for _, text := range source.URLs {
		if u, err := fetch.ParseURL(text); err == nil && !slices.Contains(l.credentialHosts, fetch.HostName(u)) {
			l.credentialHosts = append(l.credentialHosts, fetch.HostName(u))
		}
	}
	if len(l.credentialHosts) > 1 {
		return secrets[0].errorf("under defaults it would go to both %s and %s; put it on the sources it is for", l.credentialHosts[0], l.credentialHosts[1])
	}
	return err
}

func (l *loader) addName(name string, line int) error {
	if slices.Contains(l.names, name) {
		return fmt.Errorf("line %d: an earlier entry is also called %q; give each a name of its own", line, name)
	}
	if name != "" {
		l.names = append(l.names, name)
	}
	return nil
}

// targetKeys adds to TargetOptions the keys that only a job file has.
var targetKeys = append([]targetOption{
	{Name: "name", Arg: "NAME", Set: into(text, func(t *Target) *string { return &t.Name })},
	{Name: "dir", Arg: "DIR", Set: into(text, func(t *Target) *string { return &t.Dir })},
}, TargetOptions...)

func (l *loader) readTarget(item mapping, line int) error {
	protocol, location, err := protocolOf(item, line, targetKeys, CSW, GeoNetwork)
	if err != nil {
		return err
	}
	settings, target := item.without(string(protocol)), Target{Kind: publish.Kind(protocol)}
	if err := apply(settings.withoutSecrets(), targetKeys, &target); err != nil {
		return err
	}
	if target.Dir = l.resolve(target.Dir); target.Dir == "" && len(l.folders) != 1 {
		return fmt.Errorf("line %d: say which folder to publish with dir, as the sources have %d", line, len(l.folders))
	} else if target.Dir == "" {
		target.Dir = l.folders[0]
	}
	l.job.addFolder(target.Dir)
	urls, err := location.locations()
	if !l.wanted(target.Name) {
		if target.Idle = true; len(urls) == 1 { // there is none if its secret is not set
			target.URL = urls[0]
		}
		l.job.Idle = append(l.job.Idle, target)
		return l.addName(target.Name, line)
	}
	if err != nil {
		return err
	} else if len(urls) != 1 {
		return location.errorf("give one URL")
	}
	if err := apply(settings.secrets(), targetKeys, &target); err != nil {
		return err
	}
	if err := l.checkCACert(settings, target.Network.CACert); err != nil {
		return err
	}
	target.URL, target.Network.CACert = urls[0], l.resolve(target.Network.CACert)
	if err := target.Validate(); err != nil {
		return location.errorf("%w", err)
	}
	l.job.Targets = append(l.job.Targets, target)
	return l.addName(target.Name, line)
}
