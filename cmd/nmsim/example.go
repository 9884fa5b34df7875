package main

import (
	"github.com/nmsim/nmsim/cmd/nmsim/internal/examples"
	"github.com/nmsim/nmsim/registers/phrase"
	"github.com/spf13/cobra"
)

func (a *app) exampleCommand() *cobra.Command {
	name := func(e examples.Example) string { return e.Name }
	return &cobra.Command{
		Use:     "example [NAME]",
		Short:   "List the built-in scripts, or print one",
		Example: "  nmsim example\n  nmsim example simple | nmsim run -\n  nmsim example knn > knn.nms",
		Args:    needs(0, 1, "at most one name"),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return namesOf(examples.All(), name), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 1 {
				e, err := phrase.Choose("example", args[0], examples.All(), name)
				a.out.Printf("%s", e.Text)
				return err
			}
			for _, e := range examples.All() {
				a.out.Printf("%-13s %s\n", e.Name, e.Summary)
			}
			return nil
		},
	}
}
