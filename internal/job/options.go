package job

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/harvest/harvest/collectors"
	"github.com/harvest/harvest/internal/fetch"
	"github.com/harvest/harvest/internal/record/dates"
	"github.com/harvest/harvest/internal/record/pattern"
	"github.com/harvest/harvest/namers"
)

var (
	trees    = []Protocol{Thredds, WAF}
	catalogs = []Protocol{GeoNetwork, CSW}
	dated    = []Protocol{Thredds, GeoNetwork, CSW}
)

type sourceOption = Option[SourceConfig]

// SourceOptions is the one definition of a source's flags and job keys.
var SourceOptions = slices.Concat(
	outputOptions, filterOptions, mirrorOptions,
	lift(networkOptions, func(s *SourceConfig) *collectors.Network { return &s.Downloader.Network }),
	lift(LimitOptions, func(s *SourceConfig) *collectors.Network { return &s.Downloader.Network }),
	inGroup(limits,
		sourceOption{Name: "max-catalog-size", Arg: "SIZE", Default: "512MiB, or 65MiB for a page", Usage: "refuse a larger catalog or page of results",
			Set: into(size, func(s *SourceConfig) *int64 { return &s.Downloader.Network.MaxCatalogSize })},
		sourceOption{Name: "max-catalog-depth", Arg: "N", Default: "64", Protocols: trees, Usage: "refuse a deeper tree as endless",
			Set: into(atLeast(1), func(s *SourceConfig) *int { return &s.maxCatalogDepth })},
		sourceOption{Name: "exec-timeout", Arg: "TIME", Default: "1m", Usage: "fail a record that an exec modifier takes longer over",
			Set: into(timeout, func(s *SourceConfig) *time.Duration { return &s.execTimeout })},
	),
)

var outputOptions = inGroup("Output",
	sourceOption{Name: "out", Alias: "o", Arg: "DIR", Usage: "download into this folder, instead of listing",
		Set: into(text, func(s *SourceConfig) *string { return &s.Downloader.Dir })},
	sourceOption{Name: "name", Arg: "NAME", Default: "from its URL", Usage: "what tells this source from others in the folder",
		Set: into(text, func(s *SourceConfig) *string { return &s.Downloader.Name })},
	sourceOption{Name: "namer", Arg: "NAMER", Usage: "name files by basename, id, file-identifier, geonetwork-id or a template",
		Set: func(s *SourceConfig, spec string) (err error) {
			s.Downloader.Namer, err = namers.Parse(spec, s.Tables)
			return err
		}},
	sourceOption{Name: "modifier", Arg: "NAME[=ARG]", Repeats: true,
		Usage: "change each record, in order: iso19115-2, iso19139, fill, repair, default, identifier, stamp, set, replace, remove, drop, require, unique, exec, show",
		Set:   (*SourceConfig).addModifier},
	sourceOption{Name: "index", Usage: "write index.html, for catalogs that harvest the folder over the web",
		Set: into(boolean, func(s *SourceConfig) *bool { return &s.Downloader.Index })},
	sourceOption{Name: "no-fill", Protocols: []Protocol{Thredds}, Usage: "keep the server's bytes, instead of completing records that lack an identifier, a title or data links",
		Set: into(boolean, func(s *SourceConfig) *bool { return &s.noFill })},
	sourceOption{Name: "build", Protocols: []Protocol{Thredds}, Usage: "build a record from OPeNDAP for each dataset that lists no ISO service",
		Set: into(boolean, func(s *SourceConfig) *bool { return &s.build })},
	sourceOption{Name: "build-all", Protocols: []Protocol{Thredds}, Usage: "build a record for every dataset, where the ISO service is off or poor",
		Set: into(boolean, func(s *SourceConfig) *bool { return &s.buildAll })},
	sourceOption{Name: "series", Protocols: []Protocol{Thredds}, Usage: "build one record for the files whose paths differ only in a date; implies --build",
		Set: into(boolean, func(s *SourceConfig) *bool { return &s.series })},
	sourceOption{Name: "service", Arg: "TYPE", Protocols: []Protocol{Thredds}, Usage: "list the data's URLs instead of records: opendap, http, another service type, or any",
		Set: into(text, func(s *SourceConfig) *string { return &s.service })},
	sourceOption{Name: "native", Protocols: []Protocol{GeoNetwork}, Usage: "keep each record's own schema, instead of ISO 19139",
		Set: into(boolean, func(s *SourceConfig) *bool { return &s.native })},
	sourceOption{Name: "output-schema", Arg: "URI", Protocols: []Protocol{CSW}, Default: "ISO 19139", Usage: "ask for records in this schema",
		Set: into(text, func(s *SourceConfig) *string { return &s.outputSchema })},
	sourceOption{Name: "page-size", Arg: "N", Protocols: []Protocol{CSW}, Default: "100", Usage: "ask for this many records at a time",
		Set: into(atLeast(1), func(s *SourceConfig) *int { return &s.pageSize })},
)

var filterOptions = inGroup("Filters",
	sourceOption{Name: "select", Alias: "s", Arg: "RE", Repeats: true,
		Usage: "keep only records whose ID (in a folder its path, in a list its URL) matches from the start",
		Set:   addPattern(func(s *SourceConfig) *[]string { return &s.selects })},
	sourceOption{Name: "skip", Alias: "x", Arg: "RE", Repeats: true, Protocols: trees,
		Usage: "leave out records and catalogs whose name matches from the start",
		Set:   addPattern(func(s *SourceConfig) *[]string { return &s.skips })},
	sourceOption{Name: "no-default-skips", Protocols: []Protocol{Thredds}, Usage: "also take the single files and forecast runs behind aggregations",
		Set: into(boolean, func(s *SourceConfig) *bool { return &s.noDefaultSkips })},
	sourceOption{Name: "after", Arg: "DATE", Protocols: dated, Usage: "keep records modified from this date on (UTC unless it has a zone)",
		Set: into(dates.Typed, func(s *SourceConfig) *time.Time { return &s.after })},
	sourceOption{Name: "before", Arg: "DATE", Protocols: dated, Usage: "keep records modified before this date",
		Set: into(dates.Typed, func(s *SourceConfig) *time.Time { return &s.before })},
	sourceOption{Name: "query", Arg: "TEXT", Protocols: catalogs, Usage: "keep records that have all of these words",
		Set: into(text, func(s *SourceConfig) *string { return &s.query })},
	sourceOption{Name: "bbox", Arg: "W,S,E,N", Protocols: catalogs, Usage: "keep records whose extent touches this box",
		Set: into(collectors.ParseBBox, func(s *SourceConfig) **collectors.BBox { return &s.bbox })},
	sourceOption{Name: "depth", Arg: "N", Protocols: trees, Usage: "go this many levels down; 0 reads only the start",
		Set: func(s *SourceConfig, value string) error {
			s.depth = new(int)
			return into(atLeast(0), func(s *SourceConfig) *int { return s.depth })(s, value)
		}},
	sourceOption{Name: "same-host", Protocols: []Protocol{Thredds}, Usage: "stay on the start host",
		Set: into(boolean, func(s *SourceConfig) *bool { return &s.sameHost })},
	sourceOption{Name: "limit", Arg: "N", Usage: "stop after this many records",
		Set: into(atLeast(0), func(s *SourceConfig) *int { return &s.Downloader.Limit })},
)

func addPattern(field func(*SourceConfig) *[]string) func(*SourceConfig, string) error {
	return func(s *SourceConfig, source string) error {
		if source == "" {
			return errors.New("the pattern is empty, and would match everything")
		}
		*field(s) = append(*field(s), source)
		_, err := pattern.CompilePrefix(source)
		return err
	}
}

const mirroring = "Mirroring"

var mirrorOptions = inGroup(mirroring,
	sourceOption{Name: "full", Usage: "fetch every record, even those that look unchanged",
		Set: into(boolean, func(s *SourceConfig) *bool { return &s.Downloader.Full })},
	sourceOption{Name: "max-age", Arg: "TIME", Default: "7d", Usage: "fetch a record that has gone unchecked for this long",
		Set: func(s *SourceConfig, value string) error {
			age, err := ParseDuration(value)
			s.Downloader.MaxAge = max(age, time.Nanosecond) // zero would mean the default
			return err
		}},
	sourceOption{Name: "prune", Usage: "remove the files of records that have left the source",
		Set: into(boolean, func(s *SourceConfig) *bool { return &s.Downloader.Prune })},
	sourceOption{Name: "prune-excluded", Usage: "prune, and also remove the files of records outside the filters",
		Set: into(boolean, func(s *SourceConfig) *bool { return &s.Downloader.PruneExcluded })},
	sourceOption{Name: "prune-delay", Arg: "TIME", Default: "3d", Usage: "when more than five records are missing, wait this long before removing each",
		Set: func(s *SourceConfig, value string) error {
			delay, err := ParseDuration(value)
			s.Downloader.PruneDelay = cmp.Or(delay, -1) // zero would mean the default
			return err
		}},
	sourceOption{Name: "force-prune", Usage: "prune at once and without asking the source, even if its listing is empty or more than half would go",
		Set: into(boolean, func(s *SourceConfig) *bool { return &s.Downloader.ForcePrune })},
	sourceOption{Name: "max-time", Arg: "TIME", Usage: "stop harvesting after this long; the next run goes on from there",
		Set: into(timeout, func(s *SourceConfig) *time.Duration { return &s.Downloader.MaxTime })},
	sourceOption{Name: "replaces", Arg: "NAME", Repeats: true, Usage: "take over the files of this earlier source, after a change of name or URL",
		Set: func(s *SourceConfig, name string) error {
			s.Downloader.Replaces = append(s.Downloader.Replaces, name)
			return nil
		}},
	sourceOption{Name: "dry-run", Alias: "n", Usage: "show what would change, and write nothing",
		Set: into(boolean, func(s *SourceConfig) *bool { return &s.Downloader.DryRun })},
)

type (
	network       = collectors.Network
	networkOption = Option[network]
)

var networkOptions = inGroup("Network",
	networkOption{Name: "workers", Arg: "N", Default: "4", Usage: "requests in flight to each host",
		Set: into(between(1, fetch.MaxWorkers), func(n *network) *int { return &n.Workers })},
	networkOption{Name: "rate", Arg: "N", Default: "no cap", Usage: "requests per second to each host",
		Set: into(perSecond, func(n *network) *float64 { return &n.Rate })},
	networkOption{Name: "timeout", Arg: "TIME", Default: "2m", Usage: "give up on a reply that stalls for this long",
		Set: into(timeout, func(n *network) *time.Duration { return &n.Timeout })},
	networkOption{Name: "retries", Arg: "N", Default: "3", Usage: "further tries after 429, 5xx, a timeout or a broken reply",
		Set: func(n *network, value string) (err error) {
			if n.Retries, err = atLeast(0)(value); n.Retries == 0 {
				n.Retries = -1 // zero would mean the default
			}
			return err
		}},
	networkOption{Name: "retry-wait", Arg: "TIME", Default: "500ms", Usage: "wait before the first retry, doubled for each next one",
		Set: into(timeout, func(n *network) *time.Duration { return &n.RetryWait })},
	networkOption{Name: "user", Alias: "u", Arg: "USER[:PASSWORD]", Secret: true,
		Usage: "sign in to the start host; " + UserVariable + " and " + PasswordVariable + " stand in for either part",
		Set: func(n *network, login string) error {
			n.User, n.Password, _ = strings.Cut(login, ":")
			return nil
		}},
	networkOption{Name: "header", Alias: "H", Arg: "'NAME: VALUE'", Repeats: true, Secret: true, Usage: "send a header, such as a token, to the start host",
		Set: func(n *network, line string) error { return addHeader(&n.Header, line) }},
	networkOption{Name: "ca-cert", Arg: "FILE", Usage: "also trust the authorities in this PEM file",
		Set: into(text, func(n *network) *string { return &n.CACert })},
	networkOption{Name: "allow-private", Usage: "let links and redirects lead to private addresses",
		Set: into(boolean, func(n *network) *bool { return &n.AllowPrivate })},
)

// The environment variables that give credentials to a single source or target.
const (
	UserVariable     = "HARVEST_USER"
	PasswordVariable = "HARVEST_PASSWORD"
)

const limits = "Limits"

// LimitOptions are the limits on one record.
var LimitOptions = inGroup(limits,
	networkOption{Name: "max-record-size", Arg: "SIZE", Default: "64MiB", Usage: "refuse a larger record",
		Set: into(size, func(n *network) *int64 { return &n.MaxRecordSize })},
	networkOption{Name: "max-xml-depth", Arg: "N", Default: "256", Usage: "refuse XML that nests deeper",
		Set: into(between(1, 100_000), func(n *network) *int { return &n.MaxXMLDepth })},
)

type targetOption = Option[Target]

// TargetOptions is the one definition of a publishing target's flags and job keys.
var TargetOptions = slices.Concat(
	inGroup("Publishing",
		targetOption{Name: "group", Arg: "GROUP", Protocols: []Protocol{GeoNetwork}, Usage: "the name or id of the group that is to own the records",
			Set: into(text, func(t *Target) *string { return &t.Group })},
		targetOption{Name: "public", Protocols: []Protocol{GeoNetwork}, Usage: "show the records to everyone",
			Set: into(boolean, func(t *Target) *bool { return &t.Public })},
		targetOption{Name: "full", Usage: "send every record, even those that are unchanged",
			Set: into(boolean, func(t *Target) *bool { return &t.Full })},
		targetOption{Name: "prune", Usage: "withdraw what this folder published and no longer has",
			Set: into(boolean, func(t *Target) *bool { return &t.Prune })},
		targetOption{Name: "force-prune", Usage: "prune even if the folder is empty, or more than half would go",
			Set: into(boolean, func(t *Target) *bool { return &t.ForcePrune })},
		targetOption{Name: "dry-run", Alias: "n", Usage: "show the plan, and send nothing",
			Set: into(boolean, func(t *Target) *bool { return &t.DryRun })},
	),
	lift(slices.Concat(networkOptions, LimitOptions), func(t *Target) *network { return (*network)(&t.Network) }),
)
