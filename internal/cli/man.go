package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"qwenaudio/config"
	"qwenaudio/internal/api"
	"qwenaudio/internal/lang"
)

// A manPage is written in the man macros of roff.
type manPage struct{ strings.Builder }

func manCommand(root *cobra.Command) func(*pflag.FlagSet) action {
	return func(*pflag.FlagSet) action {
		return func(context.Context, []string) error {
			_, err := fmt.Print(manual(root))
			return err
		}
	}
}

func manual(root *cobra.Command) string {
	var page manPage
	fmt.Fprintf(&page, ".TH QWENAUDIO 1 \"\" \"qwenaudio %s\"\n.nh\n.ad l\n", api.Version)
	page.add(".SH NAME", "qwenaudio - "+root.Short) // man's index looks for this heading
	page.add(manSection("Synopsis"), "qwenaudio [COMMAND] [OPTIONS]")
	page.add(manSection("Description"), "It answers with sources, gives real work to coding agents in the background, and keeps its memory in Markdown.")
	page.WriteString(manSection("Options") + "\n")
	page.options(root)
	page.WriteString(manSection("Commands") + "\n")
	page.commands(root)
	page.add(manSection("Environment"), "Settings are read from the environment, and from the file whose path qwenaudio config prints.")
	for setting := range config.All {
		page.item(setting.Name, setting.Help)
	}
	page.WriteString(manSection("Files") + "\n")
	page.item("~/.config/qwaudio", "Settings, memory, conversations, tasks and logs. QWAUDIO_CONFIG_DIR moves all of it; QWAUDIO_DATA_DIR moves the settings and memory.")
	page.item("config.env", "The settings, as KEY=value lines. qwenaudio config prints its path.")
	page.add(manSection("Exit status"), "0 for success, 1 for a failure, and 2 for a wrong call.")
	return page.String()
}

func manSection(title string) string { return ".SH " + strings.ToUpper(lang.Text(title)) }

func (p *manPage) commands(parent *cobra.Command) {
	for _, c := range parent.Commands() {
		if c.IsAvailableCommand() {
			p.item(parent.CommandPath()+" "+c.Use, lang.Sprintf("%s.", c.Short))
			p.WriteString(".RS\n")
			p.options(c)
			p.WriteString(".RE\n")
			p.commands(c)
		}
	}
}

// options are the command's own, and then its examples.
func (p *manPage) options(c *cobra.Command) {
	c.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if spelling, usage := describeOption(flag); !flag.Hidden {
			p.item(strings.TrimSpace(spelling), usage)
		}
	})
	if c.Example != "" {
		p.WriteString(".PP\n.nf\n" + roffText(strings.TrimRight(c.Example, "\n")) + "\n.fi\n")
	}
}

func (p *manPage) add(request, text string) {
	fmt.Fprintf(p, "%s\n%s\n", request, roffText(lang.Text(text)))
}

func (p *manPage) item(term, text string) { p.add(".TP\n\\fB"+roffText(term)+"\\fR", text) }

// roffText keeps what is typed as it is typed, and a line from passing for a request.
func roffText(text string) string {
	return `\&` + strings.NewReplacer(`\`, `\e`, "-", `\-`, "`", "", "'", `\(aq`, "~", `\(ti`, "\n", "\n\\&").Replace(text)
}
