package checkout

import (
	"go/ast"
	"go/token"
	"slices"
)

// maxTurns bounds the turns of a loop whose condition stays true.
const maxTurns = 200

// run follows statements in a scope of their own. It gives the first result of a return that is reached.
func (in *interpreter) run(outer *scope, statements ...ast.Stmt) (result value, returned bool) {
	in.depth++
	defer func() { in.depth-- }()
	s := outer.inner()
	for _, statement := range statements {
		if !in.spend(1) {
			break
		} else if result, returned = in.statement(statement, s); returned {
			break
		}
	}
	return result, returned
}

func (in *interpreter) statement(statement ast.Stmt, s *scope) (result value, returned bool) {
	switch st := statement.(type) {
	case *ast.ExprStmt:
		in.eval(st.X, s)
	case *ast.ReturnStmt:
		if len(st.Results) > 0 {
			result = in.eval(st.Results[0], s)
		}
		return result, true
	case *ast.DeclStmt:
		for _, spec := range valueSpecs(st.Decl) {
			in.declare(spec, s)
		}
	case *ast.AssignStmt:
		in.assign(st, s)
	case *ast.IncDecStmt:
		op := map[token.Token]token.Token{token.INC: token.ADD, token.DEC: token.SUB}[st.Tok]
		in.store(st.X, in.binary(op, in.eval(st.X, s), numberValue(1)), s)
	case *ast.BlockStmt:
		return in.run(s, st.List...)
	case *ast.IfStmt:
		return in.branch(st, s.inner())
	case *ast.SwitchStmt:
		return in.choose(st, s.inner())
	case *ast.RangeStmt:
		in.each(st, s.inner())
	case *ast.ForStmt:
		in.repeat(st, s.inner())
	}
	return value{}, false
}

func (in *interpreter) declare(spec *ast.ValueSpec, s *scope) {
	for i, name := range spec.Names[:min(len(spec.Names), maxTurns)] {
		v := zeroValue(spec.Type)
		if i < len(spec.Values) {
			v = in.eval(spec.Values[i], s)
		}
		s.variables[name.Name] = &v
		in.spend(1)
	}
}

func zeroValue(of ast.Expr) value {
	switch of := of.(type) {
	case *ast.ArrayType:
		return value{items: []value{}}
	case *ast.Ident:
		return map[string]value{"string": textValue(""), "bool": boolValue(false), "int": numberValue(0)}[of.Name]
	}
	return value{}
}

func (in *interpreter) assign(st *ast.AssignStmt, s *scope) {
	if !in.spend(len(st.Lhs)) {
		return
	}
	values := make([]value, len(st.Lhs))
	for i, x := range st.Rhs[:min(len(st.Rhs), len(values))] {
		values[i] = in.eval(x, s)
	}
	for i, target := range st.Lhs {
		switch name, isName := target.(*ast.Ident); {
		case st.Tok == token.DEFINE && isName:
			s.variables[name.Name] = &values[i]
		case st.Tok == token.ADD_ASSIGN:
			in.store(target, in.binary(token.ADD, in.eval(target, s), values[i]), s)
		default:
			in.store(target, values[i], s)
		}
	}
}

// store sets a variable, or a field or an item of one.
func (in *interpreter) store(target ast.Expr, v value, s *scope) {
	var of ast.Expr
	var key value
	switch target := target.(type) {
	case *ast.Ident:
		if variable := s.find(target.Name); variable != nil {
			*variable = v
		}
		return
	case *ast.SelectorExpr:
		of, key = target.X, textValue(target.Sel.Name)
		if key.text == "Config" {
			in.found(target, v)
		}
	case *ast.IndexExpr:
		of, key = target.X, in.eval(target.Index, s)
	}
	if whole := in.eval(of, s); key.known && in.spend(1+8*len(whole.items)) {
		// The newest entry of a key comes first, and so hides the others.
		whole.keys, whole.items = slices.Concat([]value{key}, whole.keys), slices.Concat([]value{v}, whole.items)
		in.store(of, whole, s)
	}
}

// branch follows the first branch where the condition is unknown. A return in that one is
// most often for an error, so the function goes on.
func (in *interpreter) branch(st *ast.IfStmt, s *scope) (value, bool) {
	in.statement(st.Init, s)
	condition := in.eval(st.Cond, s)
	if condition.is(false) {
		return in.run(s, st.Else)
	}
	result, returned := in.run(s, st.Body)
	return result, returned && (condition.known || st.Else != nil)
}

// choose follows the first case that may be the right one.
func (in *interpreter) choose(st *ast.SwitchStmt, s *scope) (value, bool) {
	in.statement(st.Init, s)
	tag := boolValue(true)
	if st.Tag != nil {
		tag = in.eval(st.Tag, s)
	}
	var otherwise []ast.Stmt
	for _, statement := range st.Body.List {
		clause, _ := statement.(*ast.CaseClause)
		if clause == nil || !in.spend(1) {
			break
		} else if clause.List == nil {
			otherwise = clause.Body
		}
		for _, x := range clause.List {
			if !in.binary(token.EQL, tag, in.eval(x, s)).is(false) {
				return in.run(s, clause.Body...)
			}
		}
	}
	return in.run(s, otherwise...)
}

// each follows a loop's body for each item, or once if the items are unknown.
func (in *interpreter) each(st *ast.RangeStmt, s *scope) {
	over := in.eval(st.X, s)
	if over.items == nil {
		over.keys, over.items = []value{{}}, []value{{}}
	}
	for i := 0; i < len(over.items) && in.spend(1); i++ {
		if name, ok := st.Key.(*ast.Ident); ok {
			s.variables[name.Name] = new(over.keys[i])
		}
		if name, ok := st.Value.(*ast.Ident); ok {
			s.variables[name.Name] = new(over.items[i])
		}
		in.run(s, st.Body)
	}
}

func (in *interpreter) repeat(st *ast.ForStmt, s *scope) {
	in.statement(st.Init, s)
	for range maxTurns {
		condition := in.eval(st.Cond, s)
		if condition.is(false) {
			return
		}
		in.run(s, st.Body, st.Post)
		if !condition.known {
			return
		}
	}
}
